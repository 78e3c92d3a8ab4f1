#include "connectors/postgres/column_describer.h"

#include <fmt/format.h>

#include <algorithm>

#include "connectors/postgres/inner_types.h"
#include "connectors/postgres/table_sql.h"
#include "connectors/postgres/types.h"

namespace trailgate::postgres {

std::vector<Column> ColumnDescriber::Describe(const Relation& relation,
                                              std::uint64_t transaction_id) {
  ReadTypes(relation);
  std::vector<Column> columns;
  columns.reserve(relation.attributes.size());
  for (const Relation::Attribute& attribute : relation.attributes) {
    columns.push_back({.name = attribute.name,
                       .type = types_.at({attribute.type_id, attribute.type_modifier}),
                       .in_key = attribute.in_identity && !relation.logs_whole_rows,
                       .logs_old_value = attribute.in_identity});
  }
  if (relation.logs_whole_rows || HasGeneratedColumns(relation)) {
    AddCatalogFacts(relation, transaction_id, columns);
  }
  return columns;
}

void ColumnDescriber::ReadTypes(const Relation& relation) {
  constexpr Oid kFirstChangeableId = 10'000;
  std::vector<Oid> ids;
  std::vector<std::int32_t> modifiers;
  for (const Relation::Attribute& attribute : relation.attributes) {
    if (attribute.type_id >= kFirstChangeableId ||
        !types_.contains({attribute.type_id, attribute.type_modifier})) {
      ids.push_back(attribute.type_id);
      modifiers.push_back(attribute.type_modifier);
    }
  }
  if (ids.empty()) {
    return;
  }
  const Result result = connection_.ExecuteOften(fmt::format(R"(SELECT a.*, base.*
                     FROM unnest($1::oid[], $2::int[]) AS a(atttypid, atttypmod) {})",
                                                             kJoinBaseType),
                                                 {ArrayOf(ids), ArrayOf(modifiers)});
  for (const ResultRow& row : result.Rows()) {
    const Oid id = row.Id("atttypid");
    ColumnType type = ReadColumnType(row, connection_);
    // The server's name for a type that has been dropped since.
    if (type.native == "???") {
      type.native.clear();
    } else if (type.logical == LogicalType::kOther) {
      type.fields = ReadFieldNames(connection_, id);
    }
    types_[{id, static_cast<std::int32_t>(row.Integer("atttypmod"))}] = std::move(type);
  }
}

bool ColumnDescriber::HasGeneratedColumns(const Relation& relation) {
  const std::string sql = fmt::format("SELECT FROM pg_attribute a WHERE a.attrelid = $1 AND {}",
                                      IsGeneratedSql(connection_.Version()));
  return !connection_.ExecuteOften(sql, {std::to_string(relation.id)}).Empty();
}

// Under REPLICA IDENTITY FULL the log calls every column a key, and it omits generated columns.
void ColumnDescriber::AddCatalogFacts(const Relation& relation, std::uint64_t transaction_id,
                                      std::vector<Column>& columns) {
  const Result result =
      connection_.ExecuteOften(fmt::format(R"(SELECT a.attname, {} AS generated, base.*, EXISTS (
                       SELECT FROM pg_constraint k
                       WHERE k.conrelid = a.attrelid AND k.contype = 'p' AND NOT k.condeferrable
                         AND a.attnum = ANY (k.conkey)
                         AND ($2::xid = '0' OR age(k.xmin) > age($2::xid) OR age(k.xmin) < 0
                              OR k.xmin = (SELECT t.xmin FROM pg_class c, pg_type t
                                           WHERE c.oid = k.conrelid AND t.oid = c.reltype))
                     ) AS in_key
                     FROM pg_attribute a {}
                     WHERE a.attrelid = $1 AND a.attnum > 0 AND NOT a.attisdropped
                     ORDER BY a.attnum)",
                                           IsGeneratedSql(connection_.Version()), kJoinBaseType),
                               {std::to_string(relation.id), std::to_string(transaction_id)});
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

}  // namespace trailgate::postgres
