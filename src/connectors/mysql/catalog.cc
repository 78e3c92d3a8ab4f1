#include "connectors/mysql/catalog.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include <mysqld_error.h>
#include "base/text.h"
#include "connectors/sql/type_table.h"

namespace trailgate::mysql {

// Only a plain = lets MariaDB look at the one table, and that may ignore letter case.
std::string IsTableSql(const TableName& table) {
  return fmt::format(
      "TABLE_SCHEMA = {0} AND TABLE_NAME = {1} AND (@@lower_case_table_names <> 0 OR "
      "CAST(TABLE_SCHEMA AS BINARY) = {0} AND CAST(TABLE_NAME AS BINARY) = {1})",
      Literal(table.schema), Literal(table.name));
}

bool IsServersOwn(const std::string& schema) {
  return schema == "mysql" || schema == "sys" || schema == "information_schema" ||
         schema == "performance_schema";
}

std::string OwnerOfForeignKey(Connection& connection, const std::string& schema,
                              const std::string& name) {
  const Result result = connection.Execute(fmt::format(
      "SELECT TABLE_NAME FROM information_schema.TABLE_CONSTRAINTS WHERE TABLE_SCHEMA = {} AND "
      "CONSTRAINT_NAME = {} AND CONSTRAINT_TYPE = 'FOREIGN KEY'",
      Literal(schema), Literal(name)));
  return result.Empty() ? "" : result.First().Text("TABLE_NAME");
}

bool HasDatabase(Connection& connection, const std::string& name) {
  return !CollationOfDatabase(connection, name).empty();
}

std::string CollationOfDatabase(Connection& connection, const std::string& name) {
  const Result result = connection.Execute(
      "SELECT DEFAULT_COLLATION_NAME FROM information_schema.SCHEMATA "
      "WHERE CAST(SCHEMA_NAME AS BINARY) = " +
      Literal(name));
  return result.Empty() ? "" : result.First().Text("DEFAULT_COLLATION_NAME");
}

std::vector<ListedTable> ListUserTables(Connection& connection) {
  const Result result = connection.Execute(fmt::format(
      R"(SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES
         WHERE TABLE_TYPE IN ('BASE TABLE', 'SYSTEM VERSIONED') AND TABLE_COMMENT <> {}
           AND TABLE_SCHEMA NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema'))",
      Literal(kOwnTableComment)));
  std::set<TableName> names;
  for (const ResultRow& row : result.Rows()) {
    names.insert({row.Text("TABLE_SCHEMA"), row.Text("TABLE_NAME")});
  }
  std::vector<ListedTable> tables;
  tables.reserve(names.size());
  for (const TableName& name : names) {
    const TableName lower{LowerCase(name.schema), LowerCase(name.name)};
    tables.push_back({.name = name,
                      .in_default_schema = name.schema == connection.Database(),
                      .shadowed = lower != name && names.contains(lower)});
  }
  return tables;
}

std::vector<CatalogColumn> ReadColumns(Connection& connection, const TableName& table) {
  const Result result = connection.Execute(
      fmt::format("SELECT * FROM information_schema.COLUMNS WHERE {} ORDER BY ORDINAL_POSITION",
                  IsTableSql(table)));
  std::vector<CatalogColumn> columns;
  for (const ResultRow& row : result.Rows()) {
    const std::string extra = LowerCase(row.Text("EXTRA"));
    const auto has = [&](std::string_view words) { return extra.find(words) != std::string::npos; };
    CatalogColumn column{
        .name = row.Text("COLUMN_NAME"),
        .type = sql::ReadMysqlType(row.Text("COLUMN_TYPE")),
        .collation = row.Text("COLLATION_NAME"),
        .most_bytes = static_cast<std::uint64_t>(row.Integer("CHARACTER_OCTET_LENGTH")),
        .nullable = row.Text("IS_NULLABLE") == "YES",
        .generated = !row.Text("GENERATION_EXPRESSION").empty(),
        .auto_increment = has("auto_increment"),
        .follows_clock = has("on update"),
        .default_is_sql = connection.IsMariaDb() || has("default_generated")};
    if (row.Get("COLUMN_DEFAULT").HasText()) {
      column.default_text = row.Text("COLUMN_DEFAULT");
    }
    columns.push_back(std::move(column));
  }
  return columns;
}

std::string ShowCreateTable(Connection& connection, const TableName& table) {
  return std::string(
      connection.Execute("SHOW CREATE TABLE " + Identifier(table)).First().At(1).Text());
}

std::string ShowCreateTableIfVisible(Connection& connection, const TableName& table) {
  const Result shown = connection.Try("SHOW CREATE TABLE " + Identifier(table));
  const Failure& why = shown.Why();
  if (why.number == ER_NO_SUCH_TABLE || why.number == ER_BAD_DB_ERROR || why.IsDenial()) {
    return "";
  }
  shown.ThrowIfFailed();
  return std::string(shown.First().At(1).Text());
}

Result ListTriggers(Connection& connection, const TableName& table) {
  return connection.Execute(fmt::format(
      "SELECT TRIGGER_NAME, EVENT_MANIPULATION, ACTION_STATEMENT FROM information_schema.TRIGGERS "
      "WHERE EVENT_OBJECT_SCHEMA = {} AND EVENT_OBJECT_TABLE = {}",
      Literal(table.schema), Literal(table.name)));
}

std::string ReadTableFact(Connection& connection, const TableName& table, std::string_view column) {
  const Result result = connection.Execute(
      fmt::format("SELECT {} FROM information_schema.TABLES WHERE {}", column, IsTableSql(table)));
  return result.Empty() ? "" : result.First().Text(column);
}

CatalogCollation FindCollation(Connection& connection, std::uint32_t number) {
  // From 10.10, MariaDB has collations that are shared by several sets.
  const bool shares = connection.IsMariaDb() && connection.Version() >= 101000;
  const Result result = connection.Execute(
      fmt::format("SELECT {}COLLATION_NAME AS name, CHARACTER_SET_NAME FROM information_schema.{} "
                  "WHERE ID = {}",
                  shares ? "FULL_" : "",
                  shares ? "COLLATION_CHARACTER_SET_APPLICABILITY" : "COLLATIONS", number));
  if (result.Empty()) {
    return {};
  }
  return {result.First().Text("name"), result.First().Text("CHARACTER_SET_NAME")};
}

bool IsWholeColumn(const ResultRow& part) {
  const std::string method = part.Text("INDEX_TYPE");
  return !part.Get("COLUMN_NAME").IsNull() && part.Get("SUB_PART").IsNull() &&
         (method == "BTREE" || method == "HASH");
}

std::vector<CatalogIndex> ReadIndexes(Connection& connection, const TableName& table,
                                      std::span<const CatalogColumn> columns) {
  const Result result =
      connection.Execute(fmt::format("SELECT * FROM information_schema.STATISTICS WHERE {} "
                                     "ORDER BY INDEX_NAME <> 'PRIMARY', INDEX_NAME, SEQ_IN_INDEX",
                                     IsTableSql(table)));
  std::vector<CatalogIndex> indexes;
  for (const ResultRow& row : result.Rows()) {
    if (indexes.empty() || indexes.back().name != row.Text("INDEX_NAME")) {
      indexes.push_back({.name = row.Text("INDEX_NAME"), .unique = !row.Flag("NON_UNIQUE")});
    }
    CatalogIndex& index = indexes.back();
    const auto column = std::ranges::find(columns, row.Text("COLUMN_NAME"), &CatalogColumn::name);
    if (column != columns.end()) {
      index.columns.push_back(column - columns.begin());
    }
    index.is_on_whole_columns &= column != columns.end() && IsWholeColumn(row);
  }
  return indexes;
}

std::string ReadPartitionBounds(Connection& connection, const TableName& table,
                                std::string_view partition) {
  const Result result = connection.Execute(fmt::format(
      R"(SELECT DISTINCT PARTITION_ORDINAL_POSITION AS place, PARTITION_NAME = {} AS is_wanted,
           PARTITION_METHOD AS method, PARTITION_EXPRESSION AS expression,
           PARTITION_DESCRIPTION AS bound
         FROM information_schema.PARTITIONS WHERE {} ORDER BY place)",
      Literal(partition), IsTableSql(table)));
  std::string previous;
  std::string all;
  std::string wanted;
  for (const ResultRow& row : result.Rows()) {
    const std::string method = row.Text("method");
    const std::string bound = row.Text("bound");
    if (row.Flag("is_wanted")) {
      wanted = fmt::format("{} ({}) ", method, row.Text("expression"));
      if (method.starts_with("RANGE")) {
        return fmt::format("{}FROM ({}) TO ({})", wanted, previous, bound);
      }
      wanted += fmt::format("NUMBER {} OF", row.Text("place"));
    }
    previous = bound;
    all += fmt::format(" ({})", bound);
  }
  // What a hash or a DEFAULT list holds depends on all the others. KEY hashes by the column's type.
  return wanted.empty() || wanted.find("KEY (") != std::string::npos ? "" : wanted + all;
}

TableName StoredName(Connection& connection, const TablePattern& name) {
  if (name.schema.text.empty() && connection.Database().empty()) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("the login names no database for the table {}", ToString(name.table)),
                "end the URL with /database, or write the database before the table's name",
                name.where);
  }
  TableName stored{connection.Database(), name.table.text};
  if (!name.schema.text.empty()) {
    const Result result = connection.Execute("SHOW DATABASES");
    std::vector<std::string_view> databases;
    for (const ResultRow& row : result.Rows()) {
      databases.push_back(row.At(0).Text());
    }
    const std::optional<std::size_t> found = FindName(name.schema, databases);
    stored.schema = found ? databases[*found] : name.schema.text;
  }
  const bool folds =
      connection.Execute("SELECT @@lower_case_table_names = 1 AS folds").First().Flag("folds");
  return folds ? TableName{LowerCase(stored.schema), LowerCase(stored.name)} : stored;
}

}  // namespace trailgate::mysql
