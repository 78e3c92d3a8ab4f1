#include "connectors/mysql/capture/server_log.h"

#include <fmt/core.h>
#include <zlib.h>

#include "connectors/mysql/grants.h"

namespace trailgate::mysql {
namespace {

Result ShowOfLog(Connection& connection, std::string_view sql) {
  constexpr unsigned kNoBinaryLogging = 1381;
  Result result = connection.Try(sql);
  if (result.Why().IsDenial()) {
    throw MayNotReadLog(connection, "REPLICATION CLIENT");
  }
  if (result.Failed() && result.Why().number != kNoBinaryLogging) {
    throw result.Why().ToError();
  }
  if (result.Empty()) {
    throw LogIsOff();
  }
  return result;
}

}  // namespace

std::vector<LogFile> ListLogFiles(Connection& connection) {
  const Result result = ShowOfLog(connection, "SHOW BINARY LOGS");
  std::vector<LogFile> files;
  for (const ResultRow& row : result.Rows()) {
    const std::string name = row.Text("Log_name");
    files.push_back(
        {name, binlog::FileNumber(name), static_cast<std::uint64_t>(row.Integer("File_size"))});
  }
  return files;
}

LogFile RequireLogFile(Connection& connection, std::uint32_t number) {
  for (LogFile& file : ListLogFiles(connection)) {
    if (file.number == number) {
      return std::move(file);
    }
  }
  throw Error(
      ErrorCode::kGap, fmt::format("the server no longer has binary log {:06}", number),
      "raise binlog_expire_logs_seconds; then add the Extract again, and load its tables anew");
}

Result ShowLogStatus(Connection& connection) {
  const bool has_new_name = !connection.IsMariaDb() && connection.Version() >= 80200;
  return ShowOfLog(connection, has_new_name ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS");
}

binlog::LogPlace ReadLogEnd(Connection& connection) {
  const Result status = ShowLogStatus(connection);
  const ResultRow row = status.First();
  return {binlog::FileNumber(row.Text("File")),
          static_cast<std::uint64_t>(row.Integer("Position"))};
}

binlog::Naming ReadNaming(Connection& connection) {
  using enum binlog::Naming;
  if (connection.IsMariaDb()) {
    return kMariaGtid;
  }
  return ReadGlobal(connection, "gtid_mode") == "ON" ? kMysqlGtid : kByPlace;
}

bool LogsDatabase(const Result& status, const std::string& database) {
  const auto lists = [&](std::string_view column) {
    return (',' + status.First().Text(column) + ',').find(',' + database + ',') !=
           std::string::npos;
  };
  return status.First().Text("Binlog_Do_DB").empty() ? !lists("Binlog_Ignore_DB")
                                                     : lists("Binlog_Do_DB");
}

std::uint32_t ReadServerTag(Connection& connection) {
  const std::string file = ShowLogStatus(connection).First().Text("File");
  const std::string tag =
      ReadGlobal(connection, connection.IsMariaDb() ? "server_id" : "server_uuid") + ' ' +
      file.substr(0, file.rfind('.'));
  return static_cast<std::uint32_t>(
      crc32_z(0, reinterpret_cast<const Bytef*>(tag.data()), tag.size()));
}

binlog::GtidSet ReadCommitted(Connection& connection, binlog::Naming naming) {
  binlog::LogPosition position;
  if (naming == binlog::Naming::kMariaGtid) {
    position.Count(binlog::ParseMariaGtids(ReadGlobal(connection, "gtid_binlog_state")));
  } else if (naming == binlog::Naming::kMysqlGtid) {
    position.gtids = binlog::GtidSet::ParseMysql(ReadGlobal(connection, "gtid_executed"));
  }
  return position.gtids;
}

std::string ReadGlobal(Connection& connection, std::string_view variable) {
  return connection.Execute(fmt::format("SELECT @@GLOBAL.{} AS v", variable)).First().Text("v");
}

Timestamp ReadServerTime(Connection& connection) {
  const Result now =
      connection.Execute("SELECT TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6)) AS v");
  return Timestamp(std::chrono::microseconds(now.First().Integer("v")));
}

Error LogIsOff() {
  return {ErrorCode::kNotSupported, "the server keeps no binary log",
          "set log_bin in its configuration, with a server_id, and restart it"};
}

Error MayNotReadLog(Connection& connection, std::string_view privilege) {
  return {ErrorCode::kPermissionDenied,
          fmt::format("{} lacks {}, which reading the binary log needs", connection.Facts().user,
                      privilege),
          GrantSql(connection, privilege, "*.*") + ';'};
}

}  // namespace trailgate::mysql
