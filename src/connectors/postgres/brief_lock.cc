#include "connectors/postgres/brief_lock.h"

#include <fmt/core.h>

#include "base/stop.h"

namespace trailgate::postgres {
namespace {

constexpr Milliseconds kPauseBetweenTries{200};

Error Busy(Connection& connection, const SourceTable& table) {
  const Result holders = connection.Execute(
      "SELECT string_agg(DISTINCT pid::text, ', ') AS pids FROM pg_locks WHERE relation = $1",
      {std::to_string(table.id)});
  return {ErrorCode::kInUse,
          fmt::format("table {} is in constant use, by PostgreSQL process {}",
                      ToString(table.listed.name), holders.First().Text("pids")),
          "try again once its open transactions have ended"};
}

}  // namespace

// The weaker lock holds up no query or write, and waiting for it makes autovacuum yield. The
// application queues behind a request for the stronger one, so that request is given up at once.
std::string LockSql(const TableName& table, std::string_view mode) {
  return fmt::format(R"(SET LOCAL lock_timeout = '2s';
                        LOCK TABLE ONLY {0} IN SHARE UPDATE EXCLUSIVE MODE;
                        SET LOCAL lock_timeout = '30ms';
                        LOCK TABLE ONLY {0} IN {1} MODE)",
                     Identifier(table), mode);
}

void RetryWhileLocked(Connection& connection, const SourceTable& table,
                      std::chrono::seconds patience, const std::function<void()>& transaction) {
  const Deadline deadline(patience);
  while (true) {
    try {
      transaction();
      return;
    } catch (const Error& error) {
      connection.Execute("ROLLBACK");
      if (error.Code() != ErrorCode::kUnavailable) {
        throw;
      }
    }
    if (deadline.Passed()) {
      throw Busy(connection, table);
    }
    Sleep(kPauseBetweenTries);
  }
}

void AlterBriefly(Connection& connection, const SourceTable& table, std::string_view mode,
                  std::chrono::seconds patience, const std::string& statements) {
  RetryWhileLocked(connection, table, patience, [&] {
    connection.Execute(
        fmt::format("BEGIN; {}; {}; COMMIT", LockSql(table.listed.name, mode), statements));
  });
}

}  // namespace trailgate::postgres
