#include "connectors/sql/type_table.h"

#include <absl/strings/match.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.h"
#include "connectors/sql/mysql_widths.h"

namespace trailgate::sql {
namespace {

using enum LogicalType;

constexpr auto kTypeTable = std::to_array<TypeRow>({
    {kBoolean, "boolean", "", "boolean", "tinyint(1)", "BOOLEAN"},
    {kInteger, "bigint, oid", "int unsigned, bigint", "bigint", "bigint", "INTEGER"},
    {kInteger, "integer", "smallint unsigned, mediumint, mediumint unsigned, int", "integer", "int",
     "INTEGER"},
    {kInteger, "smallint", "tinyint, tinyint unsigned, smallint, year", "smallint", "smallint",
     "INTEGER"},
    {kInteger, "", "bigint unsigned, bit", "numeric(20,0)", "bigint unsigned", "TEXT"},
    {kDecimal, "numeric", "decimal, decimal unsigned", "numeric({0},{1})", "decimal({0},{1})",
     "TEXT"},
    {kFloat32, "real", "float, float unsigned", "real", "double", "REAL"},
    {kFloat64, "double precision", "double, double unsigned", "double precision", "double", "REAL"},
    {kText, "text, character varying, character, name",
     "char, varchar, tinytext, text, mediumtext, longtext, enum, set", "character varying({0})",
     "varchar({0})", "TEXT"},
    {kBinary, "bytea", "binary, varbinary, tinyblob, blob, mediumblob, longblob, vector", "bytea",
     "longblob", "BLOB"},
    {kBinary, "",
     "geometry, point, linestring, polygon, multipoint, multilinestring, multipolygon, "
     "geometrycollection, geomcollection",
     "bytea", "longblob", "BLOB"},
    {kDate, "date", "date", "date", "date", "TEXT"},
    {kTime, "time without time zone", "", "time({1})", "time({1})", "TEXT"},
    {kTime, "", "time", "interval({1})", "time({1})", "TEXT"},
    {kTimestamp, "timestamp without time zone", "datetime", "timestamp({1})", "datetime({1})",
     "TEXT"},
    {kTimestampTz, "timestamp with time zone", "timestamp", "timestamptz({1})", "datetime({1})",
     "TEXT"},
    {kUuid, "uuid", "uuid", "uuid", "char(36)", "TEXT"},
    {kJson, "json, jsonb", "json", "json", "longtext", "TEXT"},
    {kAny, "", "", "text", "longtext", "BLOB"},
    {kOther, "", "", "text", "longtext", "TEXT"},
});

constexpr std::int32_t kMostSecondsDigits = 6;
constexpr std::int32_t kMostMysqlDigits = 65;
constexpr std::int32_t kMostMysqlScale = 30;

// "bigint(20) unsigned zerofill" gives "bigint unsigned".
std::string BareTypeName(std::string_view native) {
  std::string name = LowerCase(native);
  const std::size_t open = name.find('(');
  const std::size_t close = name.rfind(')');
  if (open != std::string::npos && close != std::string::npos && open < close) {
    name.erase(open, close - open + 1);
  }
  // MariaDB notes compression and old formats in a comment.
  return name.substr(0, std::min(name.find(" zerofill"), name.find(" /*")));
}

bool IsNamedIn(std::string_view names, const std::string& name) {
  return !name.empty() && absl::StrContains(fmt::format(", {},", names), ", " + name + ',');
}

const TypeRow& RowFor(const ColumnType& type, Dialect dialect) {
  const std::string name = BareTypeName(type.native);
  const auto* const named = std::ranges::find_if(kTypeTable, [&](const TypeRow& row) {
    return row.logical == type.logical &&
           ((dialect == Dialect::kPostgres && IsNamedIn(row.from_postgres, name)) ||
            (dialect == Dialect::kMysql && IsNamedIn(row.from_mysql, name)));
  });
  return named != kTypeTable.end()
             ? *named
             : *std::ranges::find(kTypeTable, type.logical, &TypeRow::logical);
}

// The number that follows the first `mark`.
std::int32_t TypeParameter(std::string_view native, char mark, std::int32_t otherwise) {
  const std::size_t at = native.find(mark);
  if (at != std::string_view::npos) {
    std::from_chars(native.begin() + at + 1, native.end(), otherwise);
  }
  return otherwise;
}

std::string TypeSql(const ColumnType& type, Dialect from, Dialect to) {
  const TypeRow& row = RowFor(type, from);
  if (to == Dialect::kSqlite) {
    return std::string(row.sqlite);
  }
  const bool to_mysql = to == Dialect::kMysql;
  std::int32_t length = type.length;
  std::int32_t scale = std::min(type.scale, kMostSecondsDigits);
  if (type.logical == kText && (length == ColumnType::kUnlimited || length == 0)) {
    return to_mysql ? "longtext" : "text";
  }
  if (type.logical == kDecimal) {
    if (length == ColumnType::kUnlimited || type.scale == ColumnType::kUnlimited) {
      return to_mysql ? "longtext" : "numeric";
    }
    // Only PostgreSQL has scales below zero, or above the length.
    scale = std::max(type.scale, 0);
    length = std::max(length - type.scale, 0) + scale;
    if (to_mysql && (length > kMostMysqlDigits || scale > kMostMysqlScale)) {
      return "longtext";
    }
  }
  return fmt::format(fmt::runtime(to_mysql ? row.mysql : row.postgres), length, scale);
}

}  // namespace

std::span<const TypeRow> TypeTable() {
  return kTypeTable;
}

ColumnType ReadMysqlType(std::string_view native) {
  const std::string name = BareTypeName(native);
  const auto* const row = std::ranges::find_if(
      kTypeTable, [&](const TypeRow& each) { return IsNamedIn(each.from_mysql, name); });
  ColumnType type{.logical = row == kTypeTable.end() ? kOther : row->logical,
                  .native = std::string(native)};
  if (IsNamedIn("char, varchar, binary, varbinary", name)) {
    type.length = TypeParameter(native, '(', ColumnType::kUnlimited);
    type.padded = name == "binary";
  } else if (type.logical == kDecimal) {
    type.length = TypeParameter(native, '(', 10);
    type.scale = TypeParameter(native, ',', 0);
  } else if (type.logical == kFloat32 || type.logical == kFloat64) {
    type.scale = TypeParameter(native, ',', ColumnType::kUnlimited);
  } else if (type.logical == kTime || type.logical == kTimestamp || type.logical == kTimestampTz) {
    type.scale = TypeParameter(native, '(', 0);
  }
  return type;
}

std::vector<std::string> ColumnTypesSql(const TableDefinition& table, Dialect to) {
  std::vector<std::string> types;
  types.reserve(table.columns.size());
  for (const TableDefinition::Column& column : table.columns) {
    // In SQLite, a column may have no type.
    const bool is_typeless = to == Dialect::kSqlite && column.type.logical == kOther;
    const bool is_native = table.dialect == to && (!column.type.native.empty() || is_typeless);
    types.push_back(is_native ? column.type.native : TypeSql(column.type, table.dialect, to));
  }
  if (to == Dialect::kMysql) {
    FitMysqlWidths(table, types);
  }
  return types;
}

}  // namespace trailgate::sql
