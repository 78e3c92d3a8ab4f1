#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "connectors/mysql/binlog/log_position.h"
#include "connectors/mysql/connection.h"

// What a server says of its binary log, in answer to SQL.
namespace trailgate::mysql {

struct LogFile {
  std::string name;
  std::uint32_t number = 0;
  std::uint64_t bytes = 0;
};

// Oldest first, and never empty.
[[nodiscard]] std::vector<LogFile> ListLogFiles(Connection& connection);

// Throws kGap if it is gone.
[[nodiscard]] LogFile RequireLogFile(Connection& connection, std::uint32_t number);

// SHOW MASTER STATUS, by whichever name.
[[nodiscard]] Result ShowLogStatus(Connection& connection);

// Whether that status lets a database into the log.
[[nodiscard]] bool LogsDatabase(const Result& status, const std::string& database);

// How far the log is written. The last transactions may not have committed yet.
[[nodiscard]] binlog::LogPlace ReadLogEnd(Connection& connection);

[[nodiscard]] binlog::Naming ReadNaming(Connection& connection);

// For LogPosition::server.
[[nodiscard]] std::uint32_t ReadServerTag(Connection& connection);

// Every transaction that has been committed, as LogPosition::gtids counts them.
[[nodiscard]] binlog::GtidSet ReadCommitted(Connection& connection, binlog::Naming naming);

[[nodiscard]] std::string ReadGlobal(Connection& connection, std::string_view variable);

[[nodiscard]] Timestamp ReadServerTime(Connection& connection);

[[nodiscard]] Error LogIsOff();

// Its remedy is the GRANT of `privilege`.
[[nodiscard]] Error MayNotReadLog(Connection& connection, std::string_view privilege);

}  // namespace trailgate::mysql
