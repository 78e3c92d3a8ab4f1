#include "connectors/mysql/link_check.h"

#include <fmt/core.h>

#include <algorithm>

#include "connectors/mysql/connect.h"
#include "connectors/mysql/waiting.h"

namespace trailgate::mysql {
namespace {

constexpr Milliseconds kCheckPatience{5000};
constexpr Milliseconds kEndingPatience{2000};

std::optional<ListedSession> LookUpSession(MYSQL* other, const SessionId& session) {
  if (mysql_query(other, kListSessionsSql) != 0) {
    return std::nullopt;
  }
  const auto listed = FindSession(Result(other, mysql_store_result(other)), session.number);
  return listed && listed->client == session.client ? listed : std::nullopt;
}

bool IsActivityAmong(std::string_view text, std::initializer_list<std::string_view> texts) {
  return std::ranges::find(texts, text) != texts.end();
}

}  // namespace

std::optional<ListedSession> FindSession(const Result& sessions, std::uint64_t number) {
  for (const ResultRow& row : sessions.Rows()) {
    if (static_cast<std::uint64_t>(row.Integer("Id")) == number) {
      return ListedSession{row.Text("User"), row.Text("Host"), row.Text("Command"),
                           row.Text("State")};
    }
  }
  return std::nullopt;
}

bool IsSessionWorking(const DatabaseAddress& address, const SessionId& session) {
  const Waiting waiting({.patience = kCheckPatience});
  try {
    const std::optional<ListedSession> listed = LookUpSession(Connect(address).get(), session);
    return listed && IsActivityAmong(listed->command, {"Query", "Prepare", "Execute"}) &&
           !IsActivityAmong(listed->state, {"Writing to net", "Reading from net",
                                            "Sending to client", "Receiving from client"});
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
    if (LookUpSession(other.get(), session)) {
      mysql_query(other.get(), fmt::format("KILL {}", session.number).c_str());
    }
  } catch (const std::exception&) {
    // The server ends it when it notices the closed link.
    return;
  }
}

}  // namespace trailgate::mysql
