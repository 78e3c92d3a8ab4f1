#include "connectors/mysql/schema/create_sql.h"

#include <fmt/format.h>

#include <algorithm>

#include "connectors/mysql/target/literals.h"
#include "connectors/mysql/types.h"
#include "connectors/sql/object_names.h"
#include "connectors/sql/type_table.h"

namespace trailgate::mysql {
namespace {

// In an index, of four bytes each.
constexpr std::int32_t kMostKeyCharacters = 760;

std::vector<std::string> TypesSql(const TableDefinition& table, bool for_mariadb) {
  TableDefinition known = table;
  for (TableDefinition::Column& column : known.columns) {
    // Only MariaDB has these.
    if (!for_mariadb && (column.type.native == "uuid" || column.type.native.starts_with("inet"))) {
      column.type.native.clear();
    }
  }
  return sql::ColumnTypesSql(known, Dialect::kMysql);
}

bool IsLongType(const std::string& type) {
  const std::string name = BaseTypeName(type);
  return name.ends_with("text") || name.ends_with("blob") || name == "json";
}

std::string DefaultSql(const TableDefinition::Column& column, const std::string& type) {
  using enum TableDefinition::Default::Kind;
  const TargetColumn made{.type = sql::ReadMysqlType(type)};
  const LogicalType logical = made.type.logical;
  if (column.default_value.kind == kCurrentTime) {
    if (logical == LogicalType::kTimestamp || logical == LogicalType::kTimestampTz) {
      return fmt::format(" DEFAULT CURRENT_TIMESTAMP({})", made.type.scale);
    }
    return logical == LogicalType::kDate ? " DEFAULT (CURRENT_DATE)" : " DEFAULT (NOW())";
  }
  std::string_view text = column.default_value.text;
  if (column.type.logical == LogicalType::kBoolean) {
    text = text == "t" ? "1" : "0";
  }
  std::string value;
  if (column.default_value.kind == kNone || AppendValue(value, Value(text), made, {})) {
    return "";
  }
  return IsLongType(type) ? fmt::format(" DEFAULT ({})", value) : " DEFAULT " + value;
}

// MySQL's counter must be the start of a key.
bool CountsByPrimaryKey(const TableDefinition& table, std::size_t column) {
  return !table.primary_key.empty() && table.primary_key[0] == column;
}

}  // namespace

std::string NativeCreateSql(const MySqlDefinition& like, const TableName& name, bool complete) {
  // InnoDB would store the rows by a unique key, and rebuild the table to add it.
  complete = complete || like.primary_key.empty();
  for (std::size_t column = 0; column < like.columns.size(); ++column) {
    complete |= like.columns[column].auto_increment && !CountsByPrimaryKey(like, column);
  }
  std::vector<std::string> parts = like.text.columns;
  for (const CreateTableText::Part& index : like.text.indexes) {
    if (complete) {
      parts.push_back(index.sql);
    }
  }
  for (const CreateTableText::Part& check : like.text.checks) {
    // MySQL's are unique within a database.
    const std::string called = name.name == like.name.name
                                   ? check.name
                                   : sql::PartName(check.name, like.name.name, name.name);
    parts.push_back(fmt::format("CONSTRAINT {} {}", Identifier(called), check.sql));
  }
  return fmt::format("CREATE TABLE IF NOT EXISTS {} ({}){}", Identifier(name),
                     fmt::join(parts, ",\n"), like.text.options);
}

std::string PortableCreateSql(const TableMaker::NewTable& table, bool for_mariadb) {
  const TableDefinition& like = *table.like;
  const std::vector<std::string> types = TypesSql(like, for_mariadb);
  std::vector<std::string> parts;
  parts.reserve(types.size() + 1);
  for (std::size_t index = 0; index < types.size(); ++index) {
    const TableDefinition::Column& column = like.columns[index];
    const bool counts = column.auto_increment && CountsByPrimaryKey(like, index) &&
                        BaseTypeName(types[index]).ends_with("int");
    const bool nullable = column.nullable && std::ranges::count(like.primary_key, index) == 0;
    parts.push_back(fmt::format("{} {} {}{}", Identifier(column.name), types[index],
                                nullable ? "NULL" : "NOT NULL",
                                counts ? " AUTO_INCREMENT" : DefaultSql(column, types[index])));
  }
  if (!like.primary_key.empty()) {
    parts.push_back(fmt::format("PRIMARY KEY ({})", ColumnListSql(like, like.primary_key)));
  }
  // Under any other collation, 'a', 'A' and 'a ' could be one key.
  return fmt::format(
      "CREATE TABLE IF NOT EXISTS {} ({}) ENGINE=InnoDB ROW_FORMAT=DYNAMIC CHARSET=utf8mb4 "
      "COLLATE={}",
      Identifier(table.name), fmt::join(parts, ",\n"),
      for_mariadb ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin");
}

std::vector<CreateTableText::Part> PortableIndexes(const TableMaker::NewTable& table,
                                                   bool for_mariadb) {
  const TableDefinition& like = *table.like;
  const std::vector<std::string> types = TypesSql(like, for_mariadb);
  std::vector<CreateTableText::Part> indexes;
  indexes.reserve(like.indexes.size());
  for (const TableDefinition::Index& index : like.indexes) {
    const std::int32_t share = kMostKeyCharacters / static_cast<std::int32_t>(index.columns.size());
    std::vector<std::string> parts;
    parts.reserve(index.columns.size());
    for (const std::size_t column : index.columns) {
      const bool is_wide = BaseTypeName(types[column]).starts_with("var") &&
                           sql::ReadMysqlType(types[column]).length > share;
      const bool needs_prefix = IsLongType(types[column]) || (is_wide && !index.unique);
      parts.push_back(Identifier(like.columns[column].name) +
                      (needs_prefix ? fmt::format("({})", share) : ""));
    }
    const std::string name = index.name.empty() || index.name.size() > sql::kLongestName
                                 ? sql::IndexName(like, index, table.name.name)
                                 : index.name;
    indexes.push_back({name, fmt::format("{}KEY {} ({})", index.unique ? "UNIQUE " : "",
                                         Identifier(name), fmt::join(parts, ", "))});
  }
  return indexes;
}

std::string ColumnListSql(const TableDefinition& table, const std::vector<std::size_t>& columns) {
  std::string list;
  for (const std::size_t column : columns) {
    list += (list.empty() ? "" : ", ") + Identifier(table.columns[column].name);
  }
  return list;
}

}  // namespace trailgate::mysql
