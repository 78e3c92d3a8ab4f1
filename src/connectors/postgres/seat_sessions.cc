#include "connectors/postgres/seat_sessions.h"

namespace trailgate::postgres {

void MarkSeatSession(Connection& connection, const std::string& seat) {
  if (!seat.empty()) {
    connection.Execute(
        "SELECT pg_catalog.pg_try_advisory_lock_shared(pg_catalog.hashtextextended($1, 0))",
        {seat});
  }
}

void EndOtherSeatSessions(Connection& connection, const std::string& seat) {
  connection.Execute(
      R"(SELECT pg_catalog.pg_terminate_backend(l.pid)
         FROM pg_catalog.pg_locks l JOIN pg_catalog.pg_database d ON d.oid = l.database
         WHERE l.locktype = 'advisory' AND l.objsubid = 1 AND l.pid <> pg_catalog.pg_backend_pid()
           AND d.datname = pg_catalog.current_database()
           AND (l.classid::bigint << 32 | l.objid::bigint) = pg_catalog.hashtextextended($1, 0))",
      {seat});
}

}  // namespace trailgate::postgres
