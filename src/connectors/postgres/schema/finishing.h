#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/log.h"
#include "connectors/postgres/schema/blueprint.h"

// What a new table is given once it has its rows. Each statement commits by itself, so that no
// number of partitions runs out of locks, and is skipped if its work has been done.
namespace trailgate::postgres {

// Keys, indexes and NOT VALID checks.
void AddIndexesTo(Connection& connection, const Blueprint& table, Log& log);

// Foreign keys, inheritance, and the NOT VALID checks of domains. Returns the statements that
// check the rows against those keys.
[[nodiscard]] std::vector<std::string> AddLinks(Connection& connection,
                                                std::span<const TableMaker::NewTable> tables,
                                                std::span<const TablePair> copies, Log& log);

// The rows are right without a link, so one that the target refuses does not fail the load.
// Returns whether the link is there.
bool AttemptLink(Connection& connection, const std::string& sql, Log& log);

[[nodiscard]] std::string IndexSql(const StoredTable::Index& index, const TableName& table,
                                   const std::string& name, bool with_partitions = false);
[[nodiscard]] std::string AddForeignKeySql(const TableName& table,
                                           const StoredTable::ForeignKey& key,
                                           const TableName& parent);
// If some row breaks the constraint, it holds for new ones only. `table` is quoted already.
[[nodiscard]] std::string TryToValidateSql(std::string_view table, const std::string& constraint);
[[nodiscard]] bool Inherits(Connection& connection, const TableName& table,
                            const TableName& parent);

}  // namespace trailgate::postgres
