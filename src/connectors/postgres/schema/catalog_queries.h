#pragma once

#include <span>
#include <string>
#include <vector>

#include "connectors/postgres/connection.h"

// The queries that read how tables are made. Each asks about all the tables at once. Their one
// parameter is an SQL array of tables' OIDs, and each row has one of them as `table_id`.
namespace trailgate::postgres {

// The tables and their partitions, parents first. `rank` counts `tables` from 1.
[[nodiscard]] Result QueryTrees(Connection& connection, std::span<const TableName> tables);

// What that gives of pg_class `c`, in the namespace `n`, as a list of columns.
[[nodiscard]] std::string TableFactsSql();

[[nodiscard]] std::string ColumnsQuery(int version);
[[nodiscard]] std::string ChecksQuery();
[[nodiscard]] std::string IndexesQuery();
[[nodiscard]] std::string ForeignKeysQuery();
[[nodiscard]] std::string InheritanceQuery();

[[nodiscard]] bool HasSchema(Connection& connection, const std::string& name);
// False too if there is no such table.
[[nodiscard]] bool IsPartitioned(Connection& connection, const TableName& table);
// The table and its partitions, but not tables that inherit from it.
[[nodiscard]] std::string OwnRowsSql(Connection& connection, const TableName& table);

// An SQL aggregate that lists names as ReadColumnNames() reads them.
[[nodiscard]] std::string NameListSql(std::string_view name, std::string_view order);

// An SQL expression for such a list: the columns with these numbers, of the table with this OID.
[[nodiscard]] std::string ColumnNamesSql(std::string_view table, std::string_view numbers);

// The `columns` of an index or a key, or a key's `parent_columns`.
[[nodiscard]] std::vector<std::string> ReadColumnNames(const ResultRow& row, const char* column);

// A FROM item `wanted` with the columns nspname, relname and rank.
[[nodiscard]] std::string WantedTablesSql(std::span<const TableName> tables);

}  // namespace trailgate::postgres
