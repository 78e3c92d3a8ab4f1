#include "connectors/mysql/capture/source_catalog.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "connectors/mysql/capture/unlogged_cascades.h"
#include "connectors/mysql/catalog.h"
#include "connectors/sql/type_table.h"

namespace trailgate::mysql {
const CatalogTable* SourceCatalog::Find(const TableName& table) {
  const std::map<std::string, CatalogTable>& tables = TablesIn(table.schema);
  const auto found = tables.find(table.name);
  return found == tables.end() ? nullptr : &found->second;
}

ListedTable SourceCatalog::Listed(const TableName& table) {
  const CatalogTable* const found = Find(table);
  return found != nullptr ? found->listed
                          : ListedTable{table, table.schema == connection_.Database()};
}

bool SourceCatalog::Selects(const TableSelection& selection, const TableName& table) {
  if (!MayMatch(selection, table.schema)) {
    return false;
  }
  const CatalogTable* const found = Find(table);
  return (found == nullptr || found->holds_data) && selection.Find(Listed(table)) != nullptr;
}

std::vector<CatalogTable> SourceCatalog::Selected(const TableSelection& selection) {
  std::vector<CatalogTable> selected;
  for (const std::string& schema : SchemasFor(selection)) {
    for (const auto& [name, table] : TablesIn(schema)) {
      if (table.holds_data && selection.Find(table.listed) != nullptr) {
        selected.push_back(table);
      }
    }
  }
  return selected;
}

std::vector<Error> SourceCatalog::FindMissing(const TableSelection& selection) {
  const std::vector<CatalogTable> tables = Selected({.entries = selection.entries});
  std::vector<Error> missing;
  for (const TableSelection::Entry& entry : selection.entries) {
    const auto matches = [&](const CatalogTable& table) {
      return Matches(entry.pattern, table.listed);
    };
    if (!HasWildcard(entry.pattern) && std::ranges::none_of(tables, matches)) {
      missing.emplace_back(
          ErrorCode::kNotFound, fmt::format("table {} does not exist", ToString(entry.pattern)),
          "check the name, and that the login has SELECT on it", entry.pattern.where);
    }
  }
  return missing;
}

// A table with no primary key may have a unique one in its place, which the log names as well.
const std::vector<SourceColumn>& SourceCatalog::Columns(const TableName& table) {
  if (const auto found = columns_.find(table); found != columns_.end()) {
    return found->second;
  }
  const Result result = connection_.Execute(fmt::format(
      R"(SELECT COLUMN_NAME, COLUMN_TYPE, CHARACTER_SET_NAME, COLUMN_KEY,
           (SELECT MIN(SEQ_IN_INDEX) FROM information_schema.STATISTICS s
            WHERE s.TABLE_SCHEMA = {0} AND s.TABLE_NAME = {1} AND INDEX_NAME = 'PRIMARY'
              AND s.COLUMN_NAME = c.COLUMN_NAME) AS key_place
         FROM information_schema.COLUMNS c WHERE TABLE_SCHEMA = {0} AND TABLE_NAME = {1}
         ORDER BY ORDINAL_POSITION)",
      Literal(table.schema), Literal(table.name)));
  std::vector<SourceColumn> columns;
  for (const ResultRow& row : result.Rows()) {
    const std::size_t place = row.Flag("key_place") ? row.Integer("key_place") : columns.size() + 1;
    columns.push_back({row.Text("COLUMN_NAME"), row.Text("COLUMN_TYPE"),
                       row.Text("CHARACTER_SET_NAME"),
                       row.Text("COLUMN_KEY") == "PRI" ? place : 0});
  }
  return columns_[table] = std::move(columns);
}

std::vector<UnloggedCascade> SourceCatalog::Cascades(const TableSelection& selection,
                                                     const TableName& table) {
  if (!cascades_) {
    cascades_ =
        ReadUnloggedCascades(connection_, SchemasFor(selection),
                             [&](const TableName& child) { return Selects(selection, child); });
  }
  return CascadesAround(table, *cascades_);
}

std::shared_ptr<const TableSchema> SourceCatalog::Describe(const TableSelection& selection,
                                                           const TableName& table) {
  auto schema = std::make_shared<TableSchema>();
  schema->table = Listed(table);
  schema->is_ordered = true;
  schema->cascades = Cascades(selection, table);
  for (const SourceColumn& column : Columns(table)) {
    schema->columns.push_back({.name = column.name,
                               .type = sql::ReadMysqlType(column.type),
                               .in_key = column.key_place != 0,
                               .logs_old_value = true});
  }
  return schema;
}

void SourceCatalog::Forget() {
  tables_.clear();
  columns_.clear();
  cascades_.reset();
}

std::vector<std::string> SourceCatalog::SchemasFor(const TableSelection& selection) {
  const Result result = connection_.Execute("SELECT SCHEMA_NAME FROM information_schema.SCHEMATA");
  std::vector<std::string> schemas;
  for (const ResultRow& row : result.Rows()) {
    if (MayMatch(selection, row.Text("SCHEMA_NAME"))) {
      schemas.push_back(row.Text("SCHEMA_NAME"));
    }
  }
  std::ranges::sort(schemas);
  return schemas;
}

const std::map<std::string, CatalogTable>& SourceCatalog::TablesIn(const std::string& schema) {
  if (const auto found = tables_.find(schema); found != tables_.end()) {
    return found->second;
  }
  const Result result = connection_.Execute(
      "SELECT TABLE_NAME, TABLE_TYPE, ENGINE, TABLE_COMMENT, TABLE_COLLATION "
      "FROM information_schema.TABLES WHERE TABLE_SCHEMA = " +
      Literal(schema));
  std::map<std::string, CatalogTable>& tables = tables_[schema];
  for (const ResultRow& row : result.Rows()) {
    const std::string type = row.Text("TABLE_TYPE");
    const bool is_versioned = type == "SYSTEM VERSIONED";
    tables[row.Text("TABLE_NAME")] = {
        .listed = {{schema, row.Text("TABLE_NAME")}, schema == connection_.Database()},
        .holds_data =
            (type == "BASE TABLE" || is_versioned) && row.Text("TABLE_COMMENT") != kOwnTableComment,
        .is_view = type == "VIEW",
        .is_versioned = is_versioned,
        .is_transactional = row.Text("ENGINE") == "InnoDB" || row.Text("ENGINE") == "ROCKSDB",
        .is_innodb = row.Text("ENGINE") == "InnoDB",
        .collation = row.Text("TABLE_COLLATION")};
  }
  for (auto& [name, table] : tables) {
    table.listed.shadowed = name != LowerCase(name) && tables.contains(LowerCase(name));
  }
  return tables;
}

bool SourceCatalog::MayMatch(const TableSelection& selection, const std::string& schema) const {
  return !IsServersOwn(schema) &&
         std::ranges::any_of(selection.entries, [&](const TableSelection::Entry& entry) {
           const Name& wanted = entry.pattern.schema;
           return wanted.text.empty() ? schema == connection_.Database() : Matches(wanted, schema);
         });
}

TableSelection EveryTable() {
  return {.entries = {{.pattern = {{"*"}, {"*"}}}}};
}

Error IsVersioned(const TableName& table) {
  return {ErrorCode::kNotSupported,
          fmt::format(
              "table {} has system versioning, so the log holds its history and not its changes",
              ToString(table)),
          "leave it out with TABLEEXCLUDE, or ALTER TABLE ... DROP SYSTEM VERSIONING"};
}

}  // namespace trailgate::mysql
