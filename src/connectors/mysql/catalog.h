#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "connectors/mysql/connection.h"
#include "model/column_type.h"
#include "model/pattern.h"

// What information_schema says of tables.
namespace trailgate::mysql {

// The comment on each table that Trailgate makes for itself.
inline constexpr std::string_view kOwnTableComment = "Kept by Trailgate";

struct CatalogColumn {
  std::string name;
  ColumnType type;
  // Empty unless it holds text.
  std::string collation;
  std::uint64_t most_bytes = 0;
  bool nullable = true;
  bool generated = false;
  bool auto_increment = false;
  // ON UPDATE CURRENT_TIMESTAMP.
  bool follows_clock = false;
  // COLUMN_DEFAULT, which MariaDB gives as SQL, and MySQL as a value unless it is an expression.
  std::optional<std::string> default_text;
  bool default_is_sql = false;
};

struct CatalogIndex {
  std::string name;
  std::vector<std::size_t> columns;
  bool unique = false;
  // Not on prefixes or expressions, and neither FULLTEXT nor SPATIAL.
  bool is_on_whole_columns = true;
};

// A condition on TABLE_SCHEMA and TABLE_NAME.
[[nodiscard]] std::string IsTableSql(const TableName& table);

[[nodiscard]] bool IsServersOwn(const std::string& schema);

// The table whose foreign key has that name, which is unique within a database. Empty if it is
// free.
[[nodiscard]] std::string OwnerOfForeignKey(Connection& connection, const std::string& schema,
                                            const std::string& name);

[[nodiscard]] bool HasDatabase(Connection& connection, const std::string& name);

// Empty if there is no such database.
[[nodiscard]] std::string CollationOfDatabase(Connection& connection, const std::string& name);

// Without the server's and Trailgate's own.
[[nodiscard]] std::vector<ListedTable> ListUserTables(Connection& connection);

// Invisible ones too. Empty if there is no such table.
[[nodiscard]] std::vector<CatalogColumn> ReadColumns(Connection& connection,
                                                     const TableName& table);

[[nodiscard]] std::string ShowCreateTable(Connection& connection, const TableName& table);
// Empty if there is no such table, or the login may not see it.
[[nodiscard]] std::string ShowCreateTableIfVisible(Connection& connection, const TableName& table);

// Their rows of information_schema.TRIGGERS, so far as the login may see them.
[[nodiscard]] Result ListTriggers(Connection& connection, const TableName& table);

// One column of its row in information_schema.TABLES. Empty if there is no such table.
[[nodiscard]] std::string ReadTableFact(Connection& connection, const TableName& table,
                                        std::string_view column);

struct CatalogCollation {
  std::string name;
  std::string charset;
};

// By the number under which the log names it. Empty if there is none.
[[nodiscard]] CatalogCollation FindCollation(Connection& connection, std::uint32_t number);

// Takes a row of STATISTICS.
[[nodiscard]] bool IsWholeColumn(const ResultRow& part);

// The primary key, which is named PRIMARY, comes first.
[[nodiscard]] std::vector<CatalogIndex> ReadIndexes(Connection& connection, const TableName& table,
                                                    std::span<const CatalogColumn> columns);

// Which rows a partition holds, in words that are the same wherever it holds the same. Empty if
// there is no such partition, or that cannot be told.
[[nodiscard]] std::string ReadPartitionBounds(Connection& connection, const TableName& table,
                                              std::string_view partition);

// The name under which the server would store it. Without a schema, it is in the login's database.
[[nodiscard]] TableName StoredName(Connection& connection, const TablePattern& name);

}  // namespace trailgate::mysql
