#include "connectors/mysql/target/mark_writer.h"

#include <fmt/core.h>

#include <utility>

#include "connectors/mysql/binlog/mark_reader.h"
#include "connectors/mysql/capture/server_log.h"
#include "connectors/sql/checkpoint_table.h"

namespace trailgate::mysql {
namespace {

constexpr std::string_view kMarkTableMarks = "('session_id', 'statement_at', 'mark')";

OwnTable UnprovenMarks(Connection& connection, const TableName& checkpoint_table) {
  return {connection, sql::TableBeside(checkpoint_table, binlog::kUnprovenMarkSuffix),
          kMarkTableMarks};
}

// A login that may not ask cannot be told.
bool MayBeLogged(Connection& connection, const std::string& database) try {
  return LogsDatabase(ShowLogStatus(connection), database);
} catch (const Error& error) {
  if (error.Code() != ErrorCode::kPermissionDenied) {
    throw;
  }
  return true;
}

bool ChangesOnlyRows(std::string_view sql) {
  return sql.starts_with("DELETE ") || sql.starts_with("UPDATE ") || sql.starts_with("INSERT ");
}

// Uptime is counted up to the statement's start, so the difference never varies.
std::int64_t MariaDbStartTime(Connection& connection) {
  return connection
      .Execute(
          "SELECT (UNIX_TIMESTAMP() - CAST(VARIABLE_VALUE AS SIGNED)) * 1000 AS started "
          "FROM information_schema.GLOBAL_STATUS WHERE VARIABLE_NAME = 'UPTIME'")
      .First()
      .Integer("started");
}

}  // namespace

const Marking& MarkWriter::Start(const TableName& checkpoint_table) {
  if (marking_) {
    return *marking_;
  }
  Marking marking;
  const Result logs =
      connection_.Execute("SELECT @@log_bin AND @@sql_log_bin AND @@binlog_format = 'ROW' AS logs");
  const OwnTable proven(connection_,
                        {std::string(binlog::kMarkDatabase), std::string(binlog::kMarkTable)},
                        kMarkTableMarks);
  for (const OwnTable& table : {proven, UnprovenMarks(connection_, checkpoint_table)}) {
    try {
      if (table_.empty() && logs.First().Flag("logs")) {
        Open(table);
      }
    } catch (const Error& error) {
      if (error.Code() != ErrorCode::kPermissionDenied) {
        throw;
      }
      marking.hindrance = Error(
          error.Code(), "its login may not use " + ToString(proven.Name()),
          "give it CREATE, SELECT, INSERT and DELETE ON trailgate.*, and have the server log that "
          "database");
    }
  }
  marking.shows = !table_.empty();
  return marking_.emplace(std::move(marking));
}

void MarkWriter::StartLike(const MarkWriter& other) {
  marking_ = other.marking_;
  table_ = other.table_;
  delete_ = other.delete_;
}

void MarkWriter::Open(const OwnTable& table) {
  if (!MayBeLogged(connection_, table.Name().schema)) {
    throw Error(ErrorCode::kPermissionDenied, "the server does not log that database");
  }
  if (!table.Provide(binlog::kMarkColumns)) {
    throw Error(ErrorCode::kPermissionDenied, "that table is another's");
  }
  const std::string removal =
      fmt::format("DELETE FROM {} WHERE session_id = CONNECTION_ID()", table.Sql());
  table.Run(
      fmt::format("INSERT INTO {0} SELECT * FROM {0} WHERE false; {1}", table.Sql(), removal));
  table_ = table.Sql();
  delete_ = removal;
}

void MarkWriter::Use(const std::string& mark) {
  if (!table_.empty() && !mark.empty() && mark != mark_) {
    mark_ = mark;
    insert_ = InsertSql("0", mark);
    is_due_ = true;
  }
}

void MarkWriter::AddOpening(std::vector<std::string_view>& statements) {
  if (!mark_.empty() && std::exchange(is_due_, false)) {
    statements.emplace_back(insert_);
    statements.emplace_back(delete_);
  }
}

Result MarkWriter::Try(const std::string& sql, const TableName& table) {
  if (mark_.empty()) {
    return connection_.Try(sql);
  }
  if (ChangesOnlyRows(sql)) {
    connection_.Execute(fmt::format("BEGIN; {}; {}", insert_, delete_));
    Result result = connection_.Try(sql);
    connection_.Execute(result.Failed() ? "ROLLBACK" : "COMMIT");
    return result;
  }
  MarkInForce whole;
  whole.Set(mark_);
  Announce(whole.ViaOf(table));
  Result result = connection_.Try(sql);
  if (result.Failed()) {
    Announce("");
  }
  return result;
}

std::string MarkWriter::InsertSql(std::string_view time, std::string_view mark) const {
  return fmt::format("INSERT INTO {} VALUES (CONNECTION_ID(), {}, {})", table_, time,
                     Literal(mark));
}

void MarkWriter::Announce(std::string_view mark) {
  connection_.Execute(
      fmt::format("BEGIN; {}; {}; COMMIT", InsertSql("UNIX_TIMESTAMP()", mark), delete_));
}

// MariaDB has no UUID, and two of its containers may well have all the rest in common.
DatabaseFacts FactsWithSite(Connection& connection) {
  const Result result = connection.Execute(
      fmt::format("SELECT CONCAT_WS(' ', @@hostname, @@port, @@server_id, @@datadir{}) AS identity",
                  connection.IsMariaDb() ? "" : ", @@server_uuid"));
  DatabaseFacts facts = connection.Facts();
  facts.site = SiteOf(result.First().Text("identity"),
                      connection.IsMariaDb() ? MariaDbStartTime(connection) : 0);
  facts.schemas_are_databases = true;
  return facts;
}

void DropUnprovenMarks(Connection& connection, const TableName& checkpoint_table) {
  if (const OwnTable table = UnprovenMarks(connection, checkpoint_table); table.Exists()) {
    table.Drop();
  }
}

}  // namespace trailgate::mysql
