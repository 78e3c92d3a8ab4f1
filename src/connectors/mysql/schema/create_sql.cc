#include "connectors/mysql/schema/create_sql.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "connectors/mysql/catalog.h"
#include "connectors/mysql/target/literals.h"
#include "connectors/mysql/types.h"
#include "connectors/sql/links.h"
#include "connectors/sql/object_names.h"
#include "connectors/sql/type_table.h"

namespace trailgate::mysql {
namespace {

// In an index, of four bytes each.
constexpr std::int32_t kMostKeyCharacters = 760;

constexpr std::ptrdiff_t kMostNameCharacters = 64;

}  // namespace

bool IsStorableName(const std::string& name) {
  const auto is_beyond_first_plane = [](unsigned char byte) { return byte >= 0xF0; };
  return !name.empty() && !name.ends_with(' ') &&
         std::ssize(name) - std::ranges::count_if(name, IsContinuationByte) <=
             kMostNameCharacters &&
         std::ranges::none_of(name, is_beyond_first_plane);
}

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

std::string_view ExactCollation(bool for_mariadb) {
  return for_mariadb ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin";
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

bool CountsByPrimaryKey(const TableDefinition& table, std::size_t column) {
  return !table.primary_key.empty() && table.primary_key[0] == column;
}

std::string PortableColumnSql(const TableDefinition& table, std::size_t place,
                              const std::string& type) {
  const TableDefinition::Column& column = table.columns[place];
  const bool counts = column.auto_increment && CountsByPrimaryKey(table, place) &&
                      BaseTypeName(type).ends_with("int");
  const bool nullable = column.nullable && std::ranges::count(table.primary_key, place) == 0;
  return fmt::format("{} {} {}{}", Identifier(column.name), type, nullable ? "NULL" : "NOT NULL",
                     counts ? " AUTO_INCREMENT" : DefaultSql(column, type));
}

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

std::string PortableCreateSql(const TableMaker::NewTable& table, bool for_mariadb, bool complete) {
  const TableDefinition& like = *table.like;
  const std::vector<std::string> types = TypesSql(like, for_mariadb);
  std::vector<std::string> parts;
  parts.reserve(types.size() + 1);
  for (std::size_t index = 0; index < types.size(); ++index) {
    parts.push_back(PortableColumnSql(like, index, types[index]));
  }
  if (!like.primary_key.empty()) {
    parts.push_back(fmt::format("PRIMARY KEY ({})", ColumnListSql(like, like.primary_key)));
  }
  if (complete) {
    std::ranges::transform(PortableIndexes(table, for_mariadb), std::back_inserter(parts),
                           &CreateTableText::Part::sql);
  }
  return fmt::format(
      "CREATE TABLE IF NOT EXISTS {} ({}) ENGINE=InnoDB ROW_FORMAT=DYNAMIC CHARSET=utf8mb4 "
      "COLLATE={}",
      Identifier(table.name), fmt::join(parts, ",\n"), ExactCollation(for_mariadb));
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

sql::PresentTable::Link LinkFor(const TableMaker::NewTable& table,
                                const TableDefinition::ForeignKey& key, const TableName& parent) {
  sql::PresentTable::Link link{.table = table.name,
                               .name = key.name,
                               .parent = parent,
                               .parent_columns = key.parent_columns,
                               .rules = sql::ActionsSql(key)};
  link.columns.reserve(key.columns.size());
  for (const std::size_t column : key.columns) {
    link.columns.push_back(table.like->columns[column].name);
  }
  return link;
}

std::string SpareLinkName(const sql::PresentTable::Link& link, const std::string& wanted) {
  return sql::SpareName(fmt::format("{}_fkey", link.table.name),
                        IdentifierList(link.columns) + Identifier(link.parent) + wanted);
}

bool ChooseLinkName(Connection& connection, sql::PresentTable::Link& link) {
  const std::string spare = SpareLinkName(link, link.name);
  if (!IsStorableName(link.name)) {
    link.name = spare;
  }
  if (const std::string owner = OwnerOfForeignKey(connection, link.table.schema, link.name);
      !owner.empty() && owner != link.table.name) {
    link.name = spare;
  }
  return OwnerOfForeignKey(connection, link.table.schema, link.name).empty();
}

std::string AddLinkSql(const sql::PresentTable::Link& link) {
  return fmt::format("ALTER TABLE {} ADD CONSTRAINT {} FOREIGN KEY ({}) REFERENCES {} ({}){}",
                     Identifier(link.table), Identifier(link.name), IdentifierList(link.columns),
                     Identifier(link.parent), IdentifierList(link.parent_columns), link.rules);
}

}  // namespace trailgate::mysql
