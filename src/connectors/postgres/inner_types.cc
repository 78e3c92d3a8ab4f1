#include "connectors/postgres/inner_types.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "connectors/postgres/types.h"

namespace trailgate::postgres {
namespace {

constexpr Oid kFirstUsersType = 16384;

// `columns` is a query like one on pg_attribute. Each type comes straight before those inside it.
std::string TypesInsideSql(std::string_view columns, int server_version) {
  return fmt::format(R"(
    WITH RECURSIVE part AS (
      SELECT a.attname, ARRAY[a.attnum::int] AS path, a.atttypid, ''::name AS field, base.*
      FROM ({2}) a {0}
      UNION ALL
      SELECT part.attname, path || a.place, a.atttypid, a.field, base.*
      FROM part JOIN pg_type t ON t.oid = part.base_id CROSS JOIN LATERAL (
        SELECT t.typelem, part.base_modifier, 0, ''::name WHERE t.typcategory = 'A'
        UNION ALL
        SELECT rngsubtype, -1, 0, '' FROM pg_range WHERE t.oid IN (rngtypid{1})
        UNION ALL
        SELECT atttypid, atttypmod, attnum, attname FROM pg_attribute
        WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped
      ) a(atttypid, atttypmod, place, field) {0})
    SELECT *, cardinality(path) - 1 AS depth, format_type(base_id, base_modifier) AS underlying,
      atttypid >= {3} AS is_users
    FROM part ORDER BY path)",
                     kJoinBaseType, server_version >= 140000 ? ", rngmultitypid" : "", columns,
                     kFirstUsersType);
}

void CollectFieldNames(std::span<const InnerType> parts, const std::string& path,
                       FieldNames& fields) {
  for (const InnerType& part : parts) {
    if (part.field.empty()) {
      CollectFieldNames(part.parts, path, fields);
    } else {
      fields[path].push_back(part.field);
      CollectFieldNames(part.parts, fmt::format("{}/{}", path, fields[path].size()), fields);
    }
  }
}

// `column` is a query for one, which has no name.
FieldNames FieldNamesOf(Connection& connection, std::string_view column,
                        const std::vector<std::string>& parameters) {
  TargetColumn found;
  AddInnerTypes(connection.ExecuteOften(TypesInsideSql(column, connection.Version()), parameters),
                {&found, 1});
  return found.type.fields;
}

void RequirePresentFieldsOf(Connection& connection, const TableSchema& table) {
  // It finds nothing for a column that has been dropped or retyped since.
  constexpr std::string_view kSameColumnSql = R"(
    SELECT ''::name AS attname, attnum, atttypid, atttypmod FROM pg_attribute
    WHERE attrelid = $1 AND attname = $2 AND format_type(atttypid, atttypmod) = $3)";
  for (const Column& column : table.columns) {
    if (column.type.fields.empty()) {
      continue;
    }
    const FieldNames present =
        FieldNamesOf(connection, kSameColumnSql,
                     {std::to_string(table.identity), column.name, column.type.native});
    if (!present.empty() && present != column.type.fields) {
      throw Error(ErrorCode::kUnavailable,
                  fmt::format("the fields of type {} have been altered", column.type.native),
                  "find out what keeps altering them");
    }
  }
}

}  // namespace

std::string InnerTypesSql(int server_version) {
  return TypesInsideSql(
      "SELECT * FROM pg_attribute WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped",
      server_version);
}

void AddInnerTypes(const Result& result, std::span<TargetColumn> columns) {
  for (const ResultRow& row : result.Rows()) {
    const auto column = std::ranges::find(columns, row.Text("attname"), &TargetColumn::name);
    if (column == columns.end()) {
      continue;
    }
    ColumnType type = ReadColumnType(row);
    type.native = row.Text("underlying");
    if (row.Integer("depth") == 0) {
      const bool is_users = row.Flag("is_users") && type.logical == LogicalType::kOther;
      column->underlying = is_users ? type.native : "";
      continue;
    }
    std::vector<InnerType>* siblings = &column->parts;
    for (std::int64_t depth = 1; depth < row.Integer("depth"); ++depth) {
      siblings = &siblings->back().parts;
    }
    siblings->push_back({.type = std::move(type), .field = row.Text("field")});
  }
  for (TargetColumn& column : columns) {
    if (!column.underlying.empty()) {
      CollectFieldNames(column.parts, "", column.type.fields);
    }
  }
}

FieldNames ReadFieldNames(Connection& connection, Oid type) {
  if (type < kFirstUsersType) {
    return {};
  }
  return FieldNamesOf(
      connection, "SELECT ''::name AS attname, 1 AS attnum, $1::oid AS atttypid, -1 AS atttypmod",
      {std::to_string(type)});
}

void RequirePresentFieldNames(Connection& connection, const RecordBatch& batch) {
  absl::flat_hash_set<const TableSchema*> met;
  const TableSchema* last = nullptr;
  for (const Record& record : batch.records) {
    const auto* const row = std::get_if<RowRecord>(&record);
    if (row != nullptr && std::exchange(last, row->schema) != row->schema &&
        met.insert(last).second) {
      RequirePresentFieldsOf(connection, *last);
    }
  }
}

}  // namespace trailgate::postgres
