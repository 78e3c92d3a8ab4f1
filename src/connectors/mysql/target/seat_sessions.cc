#include "connectors/mysql/target/seat_sessions.h"

#include <fmt/core.h>
#include <mysqld_error.h>

#include <string>

#include "connectors/mysql/quoting.h"

namespace trailgate::mysql {
namespace {

constexpr int kMostSeatSessions = 256;

std::string SeatLockName(const Connection& connection, int number) {
  return Literal(fmt::format("{}-{}", connection.Address().seat, number));
}

}  // namespace

void MarkSeatSession(Connection& connection) {
  if (connection.Address().seat.empty()) {
    return;
  }
  std::string sql = "SELECT CASE";
  for (int number = 0; number < kMostSeatSessions; ++number) {
    sql += fmt::format(" WHEN GET_LOCK({}, 0) THEN 1", SeatLockName(connection, number));
  }
  connection.Execute(sql + " END");
}

void EndOtherSeatSessions(Connection& connection) {
  std::string holders = "SELECT CONNECTION_ID() AS id";
  for (int number = 0; number < kMostSeatSessions; ++number) {
    holders += fmt::format(" UNION SELECT IS_USED_LOCK({})", SeatLockName(connection, number));
  }
  const Result others = connection.Execute(
      fmt::format("SELECT id FROM ({}) AS holders WHERE id <> CONNECTION_ID()", holders));
  for (const ResultRow& row : others.Rows()) {
    const std::string id = row.Text("id");
    const Result killed = connection.Try("KILL CONNECTION " + id);
    // It may have ended by itself meanwhile.
    if (killed.Failed() && killed.Why().number != ER_NO_SUCH_THREAD) {
      throw killed.Why().ToError();
    }
  }
}

}  // namespace trailgate::mysql
