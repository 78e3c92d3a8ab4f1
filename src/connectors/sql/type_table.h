#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/sql/dialect.h"

// The one table of types across engines, as docs/types.md prints it. It says what a native type's
// values mean, which is all that converting them goes by, and which type holds them elsewhere.
namespace trailgate::sql {

struct TypeRow {
  LogicalType logical;
  // The native types that belong here, without their parameters, with commas between them. The
  // first row of a logical type also takes all of that type which no row names.
  std::string_view from_postgres;
  std::string_view from_mysql;
  // What is made for them. {0} is the length, and {1} the scale.
  std::string_view postgres;
  std::string_view mysql;
  std::string_view sqlite;
};

[[nodiscard]] std::span<const TypeRow> TypeTable();

// Reads a MySQL or MariaDB type as information_schema's COLUMN_TYPE spells it, such as
// "bigint(20) unsigned". BIT and YEAR are numbers, ENUM and SET their labels, CHAR has no padding,
// TIMESTAMP is in UTC, and a geometry is its stored bytes.
[[nodiscard]] ColumnType ReadMysqlType(std::string_view native);

// The type of each column of a new table in the engine `to`. A native type is kept within its own
// engine. For MySQL, the caller gives the table a binary utf8mb4 collation that does not pad; the
// columns of primary, unique and foreign keys are short enough to be indexed whole, while other
// indexes may need a prefix.
[[nodiscard]] std::vector<std::string> ColumnTypesSql(const TableDefinition& table, Dialect to);

}  // namespace trailgate::sql
