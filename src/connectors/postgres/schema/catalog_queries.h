#pragma once

#include <span>
#include <string>
#include <vector>

#include "connectors/postgres/connection.h"

// The queries that read how tables are made. Each asks about all the tables at once. `ids` is an
// SQL array of tables' OIDs, and each row has one of them as `table_id`.
namespace trailgate::postgres {

// The tables and their partitions, parents first. `rank` counts `tables` from 1.
[[nodiscard]] Result QueryTrees(Connection& connection, std::span<const TableName> tables);

[[nodiscard]] Result QueryColumns(Connection& connection, const std::string& ids);
[[nodiscard]] Result QueryChecks(Connection& connection, const std::string& ids);
[[nodiscard]] Result QueryIndexes(Connection& connection, const std::string& ids);
[[nodiscard]] Result QueryForeignKeys(Connection& connection, const std::string& ids);
[[nodiscard]] Result QueryInheritance(Connection& connection, const std::string& ids);

// The `columns` of an index or a key, or a key's `parent_columns`.
[[nodiscard]] std::vector<std::string> ReadColumnNames(const ResultRow& row, const char* column);

// A FROM item `wanted` with the columns nspname, relname and rank.
[[nodiscard]] std::string WantedTablesSql(std::span<const TableName> tables);

}  // namespace trailgate::postgres
