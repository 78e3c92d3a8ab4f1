#include "connectors/sqlite/create_sql.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "connectors/sql/links.h"
#include "connectors/sql/object_names.h"
#include "connectors/sql/type_table.h"
#include "connectors/sqlite/database.h"
#include "connectors/sqlite/own_sql.h"

namespace trailgate::sqlite {

std::string DefaultClause(const TableDefinition::Column& column) {
  const auto& [kind, text] = column.default_value;
  if (kind == TableDefinition::Default::Kind::kCurrentTime) {
    return " DEFAULT CURRENT_TIMESTAMP";
  }
  if (kind == TableDefinition::Default::Kind::kNone || text.find('\0') != std::string::npos) {
    return "";
  }
  if (column.type.logical == LogicalType::kBoolean) {
    return text == "t" ? " DEFAULT 1" : " DEFAULT 0";
  }
  if (column.type.logical == LogicalType::kBinary && text.starts_with("\\x")) {
    return " DEFAULT X" + Quoted(text.substr(2), '\'');
  }
  // The column's affinity makes a number of it.
  return " DEFAULT " + Quoted(text, '\'');
}

// A declared type may be any text, and so must not be read as SQL.
std::string DeclaredTypeSql(const std::string& type) {
  // Outside a STRICT table, only a column without a type takes any value as it is.
  if (type.empty() || EqualsIgnoreCase(type, "ANY")) {
    return "";
  }
  const std::size_t word = std::ranges::find_if_not(type, absl::ascii_isalpha) - type.begin();
  const std::string_view size = std::string_view(type).substr(word);
  const bool is_sized = size.starts_with('(') &&
                        size.find_first_not_of("0123456789, ", 1) == size.size() - 1 &&
                        size.ends_with(')');
  const bool is_plain = word > 0 && (size.empty() || is_sized) &&
                        sqlite3_keyword_check(type.data(), static_cast<int>(word)) == 0;
  return ' ' + (is_plain ? type : QuotedName(type));
}

std::string ColumnSql(const TableDefinition::Column& column, const std::string& type) {
  return QuotedName(column.name) + DeclaredTypeSql(type) + (column.nullable ? "" : " NOT NULL") +
         DefaultClause(column);
}

// With a name, a schema change can find it again.
std::string ForeignKeySql(const TableDefinition& like, const TableDefinition::ForeignKey& key,
                          const std::string& table, const std::string& parent) {
  const std::string name =
      key.name.empty() ? ""
                       : fmt::format("CONSTRAINT {} ",
                                     QuotedName(sql::PartName(key.name, like.name.name, table)));
  const std::string parent_columns =
      key.parent_columns.empty() ? "" : " (" + sql::QuotedColumns(key.parent_columns) + ")";
  return fmt::format("{}FOREIGN KEY ({}) REFERENCES {}{}{}", name,
                     sql::QuotedColumns(like, key.columns), QuotedName(parent), parent_columns,
                     sql::ActionsSql(key));
}

std::string CreateTableSql(const TableMaker::NewTable& table, const ParentFinder& parent_of) {
  const TableDefinition& like = *table.like;
  if (const auto* const own = dynamic_cast<const SqliteDefinition*>(&like)) {
    return fmt::format("CREATE TABLE {} {}", QuotedName(table.name.name),
                       BodyForCopy(own->body, *own, table.name.name, parent_of));
  }
  const std::vector<std::string> types = sql::ColumnTypesSql(like, Dialect::kSqlite);
  std::vector<std::string> parts;
  parts.reserve(types.size());
  for (std::size_t index = 0; index < types.size(); ++index) {
    parts.push_back(ColumnSql(like.columns[index], types[index]));
  }
  // A key of one INTEGER is the rowid, which numbers new rows by itself.
  if (!like.primary_key.empty()) {
    parts.push_back(fmt::format("PRIMARY KEY ({})", sql::QuotedColumns(like, like.primary_key)));
  }
  for (const TableDefinition::ForeignKey& key : like.foreign_keys) {
    if (const std::optional<std::string> parent = parent_of(key)) {
      parts.push_back(ForeignKeySql(like, key, table.name.name, *parent));
    }
  }
  return fmt::format("CREATE TABLE {} ({})", QuotedName(table.name.name), fmt::join(parts, ", "));
}

}  // namespace trailgate::sqlite
