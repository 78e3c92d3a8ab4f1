#include "connectors/mysql/capture/catalog_outline.h"

#include <fmt/core.h>

#include "connectors/mysql/capture/source_catalog.h"
#include "connectors/mysql/capture/unlogged_cascades.h"
#include "connectors/mysql/catalog.h"
#include "connectors/mysql/schema/create_table_text.h"

namespace trailgate::mysql {
namespace {

// Gives `take` each row of the view that is about one of the database's tables.
void ForEachPart(Connection& connection, const std::string& name, ddl::OutlineDatabase& database,
                 std::string_view select, std::string_view order, const auto& take) {
  const Result result = connection.Execute(fmt::format(
      "SELECT TABLE_NAME, {} WHERE TABLE_SCHEMA = {} {}", select, Literal(name), order));
  for (const ResultRow& row : result.Rows()) {
    const auto table = database.tables.find(row.Text("TABLE_NAME"));
    if (table != database.tables.end() && table->second.holds_data) {
      take(row, table->second);
    }
  }
}

void OutlineColumnOf(const ResultRow& row, ddl::OutlineTable& table) {
  table.is_detailed = true;
  table.columns.push_back({row.Text("COLUMN_NAME"), row.Text("COLUMN_TYPE"),
                           row.Text("COLLATION_NAME"), row.Text("IS_NULLABLE") == "YES",
                           row.Text("EXTRA").find("auto_increment") != std::string::npos});
}

void OutlineIndexOf(const ResultRow& row, ddl::OutlineTable& table) {
  const std::string name = row.Text("INDEX_NAME");
  ddl::OutlineIndex* index = ddl::FindPart(table.indexes, name);
  index = index != nullptr ? index : &table.indexes.emplace_back(ddl::OutlineIndex{name});
  index->columns.push_back(row.Text("COLUMN_NAME"));
  index->is_on_whole_columns &= IsWholeColumn(row);
}

}  // namespace

ddl::OutlineDatabase ReadOutline(Connection& connection, const std::string& database) {
  ddl::OutlineDatabase outline{CollationOfDatabase(connection, database)};
  SourceCatalog catalog(connection);
  for (const auto& [name, table] : catalog.TablesIn(database)) {
    outline.tables[name] = {
        .holds_data = table.holds_data, .is_innodb = table.is_innodb, .collation = table.collation};
  }
  ForEachPart(connection, database, outline,
              "COLUMN_NAME, COLUMN_TYPE, COLLATION_NAME, IS_NULLABLE, EXTRA "
              "FROM information_schema.COLUMNS",
              "ORDER BY ORDINAL_POSITION", OutlineColumnOf);
  ForEachPart(connection, database, outline,
              "INDEX_NAME, COLUMN_NAME, SUB_PART, INDEX_TYPE FROM information_schema.STATISTICS",
              "ORDER BY SEQ_IN_INDEX, INDEX_NAME", OutlineIndexOf);
  for (const TableName& child : ListChildren(connection, database)) {
    if (const auto table = outline.tables.find(child.name); table != outline.tables.end()) {
      table->second.keys = ReadForeignKeys(connection, child);
    }
  }
  return outline;
}

// REFERENTIAL_CONSTRAINTS shows nothing to a login that may only SELECT.
std::vector<ddl::OutlineKey> ReadForeignKeys(Connection& connection, const TableName& child) {
  const CreateTableText text = ParseCreateTable(ShowCreateTableIfVisible(connection, child), child);
  std::vector<ddl::OutlineKey> keys;
  keys.reserve(text.foreign_keys.size());
  for (const auto& [link, columns] : text.foreign_keys) {
    keys.push_back(
        {link.name, columns, link.parent, link.parent_columns, link.on_delete, link.on_update});
  }
  return keys;
}

}  // namespace trailgate::mysql
