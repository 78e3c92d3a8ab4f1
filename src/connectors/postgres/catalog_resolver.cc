#include "connectors/postgres/catalog_resolver.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "connectors/postgres/column_numbers.h"
#include "connectors/postgres/ddl/change_reader.h"
#include "connectors/postgres/mark_log.h"
#include "connectors/postgres/names.h"
#include "connectors/postgres/table_sql.h"
#include "connectors/postgres/user_log.h"

namespace trailgate::postgres {

namespace {

bool IsNamedAs(const Relation& relation, std::string_view own_table) {
  return relation.name.name == own_table &&
         (relation.name.schema == kSchema || relation.name.schema == kAdminSchema);
}

// The catalog has nothing more to say of these columns.
bool IsComplete(const TableSchema& schema) {
  return schema.is_ordered && std::ranges::none_of(schema.columns, [](const Column& column) {
           return column.number == 0 || column.never_logged;
         });
}

}  // namespace

CatalogResolver::CatalogResolver(Connection& connection, TableWatch& watch, ChangeReader* changes)
    : connection_(connection), watch_(watch), changes_(changes), strand_(StrandOf(connection)) {}

// pgoutput repeats a description on each connection and after each vacuum, mostly unchanged.
std::shared_ptr<const TableSchema> CatalogResolver::Resolve(const Relation& relation,
                                                            const BeginRecord& transaction) {
  if (IsNamedAs(relation, kUserLogTable) || IsNamedAs(relation, kMarkTable)) {
    return nullptr;
  }
  const bool is_unknown =
      !known_.contains(relation.id) && watch_.Directory().Find(relation.id) == nullptr;
  watch_.CatchUpWith(transaction, is_unknown);
  Known& known = known_[relation.id];
  const std::optional<Carrier> table = SelectedAs(relation, transaction);
  if (!table) {
    known.schema = nullptr;
    return nullptr;
  }
  if (NoticeQueue* const notices = watch_.Notices()) {
    notices->NoteDescription(table->listed.name, transaction.csn);
  }
  const bool is_same = known.schema != nullptr && known.relation == relation &&
                       known.schema->table == table->listed &&
                       known.schema->identity == table->id &&
                       known.schema->logs_user == LogsUser(relation.id);
  // The log does not show a key being added to a table that logs whole rows, nor, without DDL, a
  // column being replaced by its like.
  const bool has_ddl = watch_.Selection().ddl;
  const std::optional<std::uint32_t> version = SettledVersion(relation, transaction);
  if (is_same && (has_ddl ? std::ranges::any_of(known.schema->columns, &Column::in_key)
                          : version && version == known.version && IsComplete(*known.schema))) {
    return known.schema;
  }
  auto schema = std::make_shared<TableSchema>();
  schema->table = table->listed;
  schema->identity = table->id;
  schema->logs_user = LogsUser(relation.id);
  schema->columns = columns_.Describe(relation, transaction.transaction_id);
  has_met_composites_ |= std::ranges::any_of(
      schema->columns, [](const Column& column) { return !column.type.fields.empty(); });
  schema->strand = strand_;
  schema->is_ordered = table->id == relation.id;
  if (!has_ddl) {
    NumberColumns(connection_, *schema, transaction.transaction_id);
  }
  if (!is_same || schema->columns != known.schema->columns) {
    known = {relation, std::move(schema)};
  }
  known.version = version;
  return known.schema;
}

// A column can only be replaced by its like if one is added, which rewrites the table's own row.
std::optional<std::uint32_t> CatalogResolver::SettledVersion(const Relation& relation,
                                                             const BeginRecord& transaction) const {
  const SourceTable* const table = watch_.Directory().Find(relation.id);
  if (table == nullptr || relation.logs_whole_rows ||
      IsXidAtOrPast(table->altered_by, transaction.transaction_id)) {
    return std::nullopt;
  }
  return table->altered_by;
}

std::string CatalogResolver::StrandOf(Connection& connection) {
  const Result cluster = connection.Try("SELECT system_identifier FROM pg_control_system()");
  if (cluster.Failed() && cluster.IsTransient()) {
    throw cluster.ToError();
  }
  const Result database =
      connection.Execute("SELECT oid FROM pg_database WHERE datname = current_database()");
  return fmt::format("{}/{}", cluster.Failed() ? "" : cluster.First().Text("system_identifier"),
                     database.First().Text("oid"));
}

bool CatalogResolver::NamesUsers(const Relation& relation) {
  const bool is_ours =
      IsNamedAs(relation, kUserLogTable) && HasTrustedOwner(connection_, relation.id);
  has_seen_users_ = has_seen_users_ || is_ours;
  return is_ours;
}

bool CatalogResolver::CarriesMarks(const Relation& relation) {
  return IsNamedAs(relation, kMarkTable) && HasTrustedOwner(connection_, relation.id);
}

// A dropped table has taken its trigger with it, and only its changes can tell.
bool CatalogResolver::LogsUser(Oid table) const {
  const SourceTable* const found = watch_.Directory().Find(table);
  return found == nullptr
             ? has_seen_users_
             : std::ranges::any_of(watch_.Directory().Lineage(*found), &SourceTable::logs_user);
}

const TableDirectory& CatalogResolver::DirectoryAt(const BeginRecord& transaction) const {
  return changes_ == nullptr ? watch_.Directory() : changes_->DirectoryAt(transaction);
}

std::optional<CatalogResolver::Carrier> CatalogResolver::SelectedAs(
    const Relation& relation, const BeginRecord& transaction) {
  const TableDirectory& directory = DirectoryAt(transaction);
  const TableSelection& selection = watch_.Selection();
  const SourceTable* const table = directory.Find(relation.id);
  const SourceTable* const former = table == nullptr ? nullptr : FormerRoot(*table, transaction);
  if (former != nullptr && directory.Place(*former, selection).Selected() &&
      !selection.Excludes(table->listed)) {
    watch_.Warn(fmt::format("Partition {} has left table {}. Its earlier changes go to that table.",
                            ToString(table->listed.name), ToString(former->listed.name)));
    return Carrier{former->listed, former->id};
  }
  if (table != nullptr && (table->parent != 0 || table->listed.name == relation.name)) {
    const Placement placement = directory.Place(*table, selection);
    return placement.Selected() ? std::optional(Carrier{placement.root->listed, placement.root->id})
                                : std::nullopt;
  }
  if (table == nullptr &&
      !connection_.Execute("SELECT FROM pg_class WHERE oid = $1", {std::to_string(relation.id)})
           .Empty()) {
    return std::nullopt;  // one of our own tables
  }

  // It has been renamed or dropped since, so only its name and our record can place it.
  const ListedTable own = ListedAs(relation.name);
  const SourceTable* const recorded = table == nullptr ? watch_.RecordedRoot(relation.id) : nullptr;
  if (recorded != nullptr) {
    const ListedTable& root = recorded->listed;
    if (selection.Excludes(root) || selection.Excludes(own)) {
      return std::nullopt;
    }
    if (selection.Find(root) != nullptr) {
      return Carrier{root, recorded->id};
    }
  }
  return selection.Find(own) != nullptr ? std::optional(Carrier{own, relation.id}) : std::nullopt;
}

// Without DDL the log does not show a detach, but the catalog names the transaction that last
// altered the table.
const SourceTable* CatalogResolver::FormerRoot(const SourceTable& table,
                                               const BeginRecord& transaction) const {
  const bool is_altered_since = IsXidAtOrPast(table.altered_by, transaction.transaction_id);
  return changes_ == nullptr && table.parent == 0 && is_altered_since
             ? watch_.RecordedRoot(table.id)
             : nullptr;
}

std::vector<TruncatedTable> CatalogResolver::ResolveTruncate(
    std::span<const std::uint32_t> relation_ids, const BeginRecord& transaction, Storage& storage) {
  std::vector<TruncatedTable> tables;
  std::map<TableName, bool> emptied_whole;
  for (const Oid id : relation_ids) {
    const auto& [relation, schema, version] = known_.at(id);
    const TableName& root = schema->table.name;
    const auto [verdict, is_first] = emptied_whole.try_emplace(root);
    if (is_first) {
      verdict->second = root == relation.name || EmptiesWholeTable(root, relation_ids, transaction);
    }
    if (!verdict->second) {
      const Result bounds = connection_.Execute(
          fmt::format("SELECT {} AS bounds FROM pg_class c WHERE oid = $1", kPartitionBoundsSql),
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
                                        const BeginRecord& transaction) const {
  const TableDirectory& directory = DirectoryAt(transaction);
  const std::set<Oid> emptied(relation_ids.begin(), relation_ids.end());
  return std::ranges::all_of(directory.Tables(), [&](const auto& entry) {
    const SourceTable& table = entry.second;
    if (table.partitioned || emptied.contains(table.id)) {
      return true;
    }
    if (table.parent == 0) {
      const SourceTable* const former = FormerRoot(table, transaction);
      return former == nullptr || former->listed.name != root;
    }
    const Placement placement = directory.Place(table, watch_.Selection());
    return !placement.Selected() || placement.root->listed.name != root ||
           watch_.BeganEmptyAfter(table.id, transaction.csn);
  });
}

}  // namespace trailgate::postgres
