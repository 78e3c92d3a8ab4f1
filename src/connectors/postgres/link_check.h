#pragma once

#include <libpq-fe.h>

#include <string>

// Tells a server that is slow to answer from a link that has died without a word.
namespace trailgate::postgres {

// Gives `session`, which tells this session from every other, past or future.
inline constexpr const char* kOwnSessionSql = R"(
  (SELECT pg_catalog.concat(pid, ' ', pg_catalog.date_part('epoch', backend_start)::pg_catalog.int8)
   FROM pg_catalog.pg_stat_get_activity(pg_catalog.pg_backend_pid())) AS session)";

// Asks the server of `silent`, through a new connection, about that session. False if the server
// cannot be reached, or the session has gone or is itself waiting for us.
[[nodiscard]] bool IsSessionWorking(PGconn* silent, const std::string& session);

// Ends the session if the server can be reached, which frees its locks and its slot.
void EndSession(PGconn* silent, const std::string& session);

// Asks the server to give up the running command, without waiting long for a dead link.
void CancelCommand(PGconn* connection);

}  // namespace trailgate::postgres
