#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "connectors/mysql/result.h"
#include "db/address.h"

// Tells a server that is slow to answer from a link that has died without a word.
namespace trailgate::mysql {

// A number alone could be another's after a restart, so the client's address goes with it.
struct SessionId {
  std::uint64_t number = 0;
  std::string client;
};

struct ListedSession {
  std::string user;
  std::string client;
  std::string command;
  std::string state;
};

// On MySQL, information_schema.PROCESSLIST fails while any statement that it would show has a
// character beyond utf8mb3.
inline constexpr const char* kListSessionsSql = "SHOW PROCESSLIST";

// In the answer to that.
[[nodiscard]] std::optional<ListedSession> FindSession(const Result& sessions,
                                                       std::uint64_t number);

// Asks through a new connection. False if the server cannot be reached, or the session has gone or
// is itself waiting for us.
[[nodiscard]] bool IsSessionWorking(const DatabaseAddress& address, const SessionId& session);

// Ends the session if the server can soon be reached, which frees its locks.
void EndSession(const DatabaseAddress& address, const SessionId& session) noexcept;

}  // namespace trailgate::mysql
