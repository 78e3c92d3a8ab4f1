#include "connectors/mysql/link_check.h"

#include <fmt/core.h>

#include "connectors/mysql/connect.h"
#include "connectors/mysql/quoting.h"
#include "connectors/mysql/result.h"
#include "connectors/mysql/waiting.h"

namespace trailgate::mysql {
namespace {

constexpr Milliseconds kCheckPatience{5000};
constexpr Milliseconds kEndingPatience{2000};

bool IsListed(MYSQL* other, const SessionId& session, std::string_view condition) {
  const std::string sql =
      fmt::format("SELECT 1 FROM information_schema.PROCESSLIST WHERE ID = {} AND HOST = {} AND {}",
                  session.number, Literal(session.client), condition);
  return mysql_query(other, sql.c_str()) == 0 && !Result(other, mysql_store_result(other)).Empty();
}

}  // namespace

bool IsSessionWorking(const DatabaseAddress& address, const SessionId& session) {
  const Waiting waiting({.patience = kCheckPatience});
  try {
    return IsListed(Connect(address).get(), session,
                    "COMMAND IN ('Query', 'Prepare', 'Execute') AND COALESCE(STATE, '') NOT IN "
                    "('Writing to net', 'Reading from net', 'Sending to client', "
                    "'Receiving from client')");
  } catch (const Error& error) {
    // A server that refuses one more connection is at least there.
    return error.Code() == ErrorCode::kLoginRefused ||
           error.Cause().find("connections") != std::string::npos;
  }
}

void EndSession(const DatabaseAddress& address, const SessionId& session) noexcept {
  try {
    const Waiting waiting({.patience = kEndingPatience, .obeys_stop = false});
    const Handle other = Connect(address);
    if (IsListed(other.get(), session, "TRUE")) {
      mysql_query(other.get(), fmt::format("KILL {}", session.number).c_str());
    }
  } catch (const std::exception&) {
    // The server ends it when it notices the closed link.
    return;
  }
}

}  // namespace trailgate::mysql
