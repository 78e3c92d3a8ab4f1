#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>

#include "connectors/postgres/connection.h"
#include "connectors/postgres/table_directory.h"

// Altering a table of the source without making its application queue.
namespace trailgate::postgres {

// Takes the lock, or fails within a moment. So does any lock that the transaction asks for later.
[[nodiscard]] std::string LockSql(const TableName& table, std::string_view mode);

// Repeats `transaction`, rolling it back after each failure, until it gets its locks. Throws kInUse
// once `patience` has run out.
void RetryWhileLocked(Connection& connection, const SourceTable& table,
                      std::chrono::seconds patience, const std::function<void()>& transaction);

// Commits `statements` under the table's lock, in that way.
void AlterBriefly(Connection& connection, const SourceTable& table, std::string_view mode,
                  std::chrono::seconds patience, const std::string& statements);

}  // namespace trailgate::postgres
