#include "connectors/postgres/catalog_resolver.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/stop.h"
#include "connectors/postgres/types.h"

namespace trailgate::postgres {

CatalogResolver::CatalogResolver(Connection& connection, TableWatch& watch)
    : connection_(connection), watch_(watch) {}

// pgoutput repeats a description on each connection and after each vacuum, mostly unchanged.
std::shared_ptr<const TableSchema> CatalogResolver::Resolve(const Relation& relation,
                                                            std::uint32_t transaction_id) {
  const bool first_met = !known_.contains(relation.id);
  if (first_met && watch_.Directory().Find(relation.id) == nullptr) {
    WaitUntilVisible(transaction_id);
    watch_.Reload();
  }
  Known& known = known_[relation.id];
  const std::optional<ListedTable> table = SelectedAs(relation);
  if (!table) {
    known.schema = nullptr;
  } else if (known.schema == nullptr || known.relation != relation ||
             known.schema->table != *table) {
    auto schema = std::make_shared<TableSchema>();
    schema->table = *table;
    schema->columns = DescribeColumns(connection_, relation);
    known = {relation, std::move(schema)};
  }
  return known.schema;
}

// A commit can be decoded a moment before other sessions see the tables that it created.
void CatalogResolver::WaitUntilVisible(std::uint32_t transaction_id) {
  const Deadline deadline(std::chrono::seconds(10));
  const std::string still_open =
      fmt::format("SELECT FROM pg_locks WHERE locktype = 'transactionid' AND transactionid = '{}'",
                  transaction_id);
  while (!connection_.Execute(still_open).Empty() && !deadline.Passed()) {
    Sleep(Milliseconds(1));
  }
}

std::optional<ListedTable> CatalogResolver::SelectedAs(const Relation& relation) {
  const TableDirectory& directory = watch_.Directory();
  const TableSelection& selection = watch_.Selection();
  const SourceTable* const table = directory.Find(relation.id);
  if (table != nullptr && (table->parent != 0 || table->listed.name == relation.name)) {
    const Placement placement = directory.Place(*table, selection);
    return placement.Selected() ? std::optional(placement.root->listed) : std::nullopt;
  }
  if (table == nullptr &&
      !connection_.Execute("SELECT FROM pg_class WHERE oid = $1", {std::to_string(relation.id)})
           .Empty()) {
    return std::nullopt;  // one of our own tables
  }

  // It has been renamed or dropped since, so only its name and our record can place it.
  const ListedTable own = ListedAs(relation.name);
  const TableName* const recorded = table == nullptr ? watch_.RecordedRoot(relation.id) : nullptr;
  const auto is_recorded_parent = [&](const auto& entry) {
    return entry.second.partitioned && entry.second.listed.name == *recorded;
  };
  if (recorded != nullptr && std::ranges::any_of(directory.Tables(), is_recorded_parent)) {
    const ListedTable root = ListedAs(*recorded);
    if (selection.Excludes(root) || selection.Excludes(own)) {
      return std::nullopt;
    }
    if (selection.Find(root) != nullptr) {
      return root;
    }
  }
  return selection.Find(own) != nullptr ? std::optional(own) : std::nullopt;
}

std::vector<Column> CatalogResolver::DescribeColumns(Connection& connection,
                                                     const Relation& relation) {
  std::vector<std::uint32_t> type_ids;
  std::vector<std::int32_t> modifiers;
  for (const Relation::Attribute& attribute : relation.attributes) {
    type_ids.push_back(attribute.type_id);
    modifiers.push_back(attribute.type_modifier);
  }
  const Result types =
      connection.Execute(fmt::format(R"(SELECT base.* FROM unnest($1::oid[], $2::int[])
                     WITH ORDINALITY AS a(atttypid, atttypmod, place) {} ORDER BY place)",
                                     kJoinBaseType),
                         {fmt::format("{{{}}}", fmt::join(type_ids, ",")),
                          fmt::format("{{{}}}", fmt::join(modifiers, ","))});

  std::vector<Column> columns;
  for (const ResultRow& row : types.Rows()) {
    const Relation::Attribute& attribute = relation.attributes[columns.size()];
    columns.push_back({.name = attribute.name,
                       .type = ReadColumnType(row),
                       .in_key = attribute.in_identity && !relation.logs_whole_rows,
                       .logs_old_value = attribute.in_identity});
  }
  AddCatalogFacts(connection, relation, columns);
  return columns;
}

// Under REPLICA IDENTITY FULL the log calls every column a key, and it omits generated columns.
void CatalogResolver::AddCatalogFacts(Connection& connection, const Relation& relation,
                                      std::vector<Column>& columns) {
  const Result result =
      connection.Execute(fmt::format(R"(SELECT a.attname, {} AS generated, base.*, EXISTS (
                       SELECT FROM pg_index i
                       WHERE i.indrelid = a.attrelid AND i.indisprimary AND i.indimmediate
                         AND a.attnum = ANY (i.indkey[0:i.indnkeyatts - 1])) AS in_key
                     FROM pg_attribute a {}
                     WHERE a.attrelid = $1 AND a.attnum > 0 AND NOT a.attisdropped
                     ORDER BY a.attnum)",
                                     IsGeneratedSql(connection.Version()), kJoinBaseType),
                         {std::to_string(relation.id)});
  std::vector<std::size_t> key;
  bool key_is_whole = true;
  for (const ResultRow& row : result.Rows()) {
    const auto logged = std::ranges::find(columns, row.Text("attname"), &Column::name);
    if (logged != columns.end()) {
      if (row.Flag("in_key")) {
        key.push_back(logged - columns.begin());
      }
      continue;
    }
    key_is_whole = key_is_whole && !row.Flag("in_key");
    if (row.Flag("generated")) {
      columns.push_back(
          {.name = row.Text("attname"), .type = ReadColumnType(row), .never_logged = true});
    }
  }
  if (relation.logs_whole_rows && key_is_whole) {
    for (const std::size_t index : key) {
      columns[index].in_key = true;
    }
  }
}

std::vector<TruncatedTable> CatalogResolver::ResolveTruncate(
    std::span<const std::uint32_t> relation_ids, Lsn commit, Storage& storage) {
  std::vector<TruncatedTable> tables;
  std::map<TableName, bool> emptied_whole;
  for (const Oid id : relation_ids) {
    const auto& [relation, schema] = known_.at(id);
    const TableName& root = schema->table.name;
    const auto [verdict, is_first] = emptied_whole.try_emplace(root);
    if (is_first) {
      verdict->second = root == relation.name || EmptiesWholeTable(root, relation_ids, commit);
    }
    if (!verdict->second) {
      const Result bounds = connection_.Execute(
          "SELECT pg_get_partition_constraintdef(oid) AS bounds FROM pg_class WHERE oid = $1",
          {std::to_string(id)});
      tables.push_back({schema.get(), storage.Copy(relation.name.name),
                        storage.Copy(bounds.Empty() ? "" : bounds.First().Text("bounds"))});
    } else if (is_first) {
      tables.push_back({.schema = schema.get()});
    }
  }
  return tables;
}

// The log lists the partitions that a TRUNCATE emptied, and never their parent. One that was
// created after that commit does not count.
bool CatalogResolver::EmptiesWholeTable(const TableName& root,
                                        std::span<const std::uint32_t> relation_ids,
                                        Lsn commit) const {
  const TableDirectory& directory = watch_.Directory();
  const std::set<Oid> emptied(relation_ids.begin(), relation_ids.end());
  return std::ranges::all_of(directory.Tables(), [&](const auto& entry) {
    const SourceTable& table = entry.second;
    if (table.partitioned || table.parent == 0 || emptied.contains(table.id)) {
      return true;
    }
    const Placement placement = directory.Place(table, watch_.Selection());
    return !placement.Selected() || placement.root->listed.name != root ||
           watch_.BeganEmptyAfter(table.id, commit);
  });
}

}  // namespace trailgate::postgres
