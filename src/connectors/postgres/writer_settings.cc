#include "connectors/postgres/writer_settings.h"

#include "connectors/postgres/names.h"

namespace trailgate::postgres {

bool TakeReplicaRole(Connection& connection) {
  const Result current = connection.Execute("SET " + std::string(kApplyingSetting) +
                                            " = on; SHOW session_replication_role");
  if (current.First().Text("session_replication_role") == "replica") {
    return true;
  }
  const Result result = connection.Try("SET session_replication_role = replica");
  if (result.Failed() && result.SqlState() != sql_state::kInsufficientPrivilege) {
    throw result.ToError();
  }
  return !result.Failed();
}

std::string MakeCommitsDurable(Connection& connection) {
  const Result result = connection.Execute(R"(
    SELECT pg_catalog.set_config(
      'synchronous_commit',
      coalesce(nullif(pg_catalog.current_setting('synchronous_commit'), 'off'), 'local'),
      false) AS level)");
  return result.First().Text("level");
}

}  // namespace trailgate::postgres
