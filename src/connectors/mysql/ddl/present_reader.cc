#include "connectors/mysql/ddl/present_reader.h"

#include <fmt/core.h>
#include <xxhash.h>

#include "base/text.h"
#include "connectors/mysql/catalog.h"
#include "connectors/mysql/schema/create_table_text.h"
#include "connectors/sql/column_text.h"
#include "connectors/sql/links.h"
#include "connectors/sql/refusals.h"

namespace trailgate::mysql {
namespace {

CreateTableText ShownDefinition(Connection& connection, const TableName& table) {
  return ParseCreateTable(ShowCreateTable(connection, table), table);
}

sql::PresentTable::Link ShownLink(const TableName& table, const CreateTableText::ForeignKey& key) {
  return {table,           key.link.name,           key.columns,
          key.link.parent, key.link.parent_columns, sql::ActionsSql(key.link)};
}

void AddPresentParts(Connection& connection, const std::vector<CatalogColumn>& columns,
                     const CreateTableText& text, sql::PresentTable& table) {
  using Part = sql::PresentTable::Part;
  for (const CatalogIndex& index : ReadIndexes(connection, table.name, columns)) {
    Part part{.kind = index.name == "PRIMARY" ? Part::Kind::kPrimaryKey : Part::Kind::kIndex,
              .name = index.name,
              .unique = index.unique,
              .is_plain = index.is_on_whole_columns};
    for (const std::size_t column : index.columns) {
      part.columns.push_back(columns[column].name);
    }
    table.parts.push_back(std::move(part));
  }
  for (const CreateTableText::Part& check : text.checks) {
    table.parts.push_back(
        {.kind = Part::Kind::kCheck,
         .name = check.name,
         .columns = sql::NamedColumns(sql::Tokenize(check.sql, kSqlDialect, {}), table),
         .is_constraint = true});
  }
}

}  // namespace

std::optional<sql::PresentTable> ReadPresentTable(Connection& connection, const TableName& name) {
  if (IsServersOwn(LowerCase(name.schema))) {
    throw sql::ReservedTable(name);
  }
  const Result found = connection.Execute(
      "SELECT TABLE_TYPE, TABLE_COMMENT FROM information_schema.TABLES WHERE " + IsTableSql(name));
  if (found.Empty()) {
    return std::nullopt;
  }
  if (found.First().Text("TABLE_COMMENT") == kOwnTableComment) {
    throw sql::ReservedTable(name);
  }
  if (found.First().Text("TABLE_TYPE") == "VIEW") {
    throw sql::ChangeRefused("42809", fmt::format("{} is a view", ToString(name)));
  }
  const CreateTableText text = ShownDefinition(connection, name);
  const std::vector<CatalogColumn> columns = ReadColumns(connection, name);
  sql::PresentTable table{.name = name};
  for (const CatalogColumn& column : columns) {
    const std::string start = Identifier(column.name) + ' ';
    const auto shown = std::ranges::find_if(
        text.columns, [&](const std::string& sql) { return sql.starts_with(start); });
    table.columns.push_back(
        {.name = column.name,
         .type = column.type,
         .nullable = column.nullable,
         .generated = column.generated,
         .numbered = column.auto_increment,
         .sql = shown == text.columns.end() ? "" : shown->substr(start.size())});
  }
  AddPresentParts(connection, columns, text, table);
  for (const CreateTableText::ForeignKey& key : text.foreign_keys) {
    table.links.push_back(ShownLink(name, key));
  }
  return table;
}

void AddInboundLinks(Connection& connection, sql::PresentTable& table) {
  const Result children = connection.Execute(fmt::format(
      "SELECT DISTINCT TABLE_SCHEMA, TABLE_NAME FROM information_schema.KEY_COLUMN_USAGE "
      "WHERE REFERENCED_TABLE_SCHEMA = {} AND REFERENCED_TABLE_NAME = {}",
      Literal(table.name.schema), Literal(table.name.name)));
  for (const ResultRow& row : children.Rows()) {
    const TableName child{row.Text("TABLE_SCHEMA"), row.Text("TABLE_NAME")};
    const CreateTableText text = ShownDefinition(connection, child);
    for (const CreateTableText::ForeignKey& key : text.foreign_keys) {
      if (child != table.name && key.link.parent == table.name) {
        table.links.push_back(ShownLink(child, key));
      }
    }
  }
}

std::string DigestOfTable(Connection& connection, const TableName& table) {
  std::string text = ShowCreateTableIfVisible(connection, table);
  // If it is hidden, the statement that follows is refused in words that name the privilege.
  if (text.empty()) {
    return "none";
  }
  // Inserts and restarts move the counter.
  constexpr std::string_view kCounter = " AUTO_INCREMENT=";
  if (const std::size_t at = text.find(kCounter, text.find("\n) ")); at != std::string::npos) {
    text.erase(at, text.find_first_not_of("0123456789", at + kCounter.size()) - at);
  }
  return fmt::format("{:016x}", XXH3_64bits(text.data(), text.size()));
}

}  // namespace trailgate::mysql
