#include "connectors/postgres/ddl/set_up.h"

#include <fmt/core.h>

#include "connectors/postgres/ddl/describe_sql.h"
#include "connectors/postgres/ddl/store_sql.h"
#include "connectors/postgres/ddl/trigger_sql.h"
#include "connectors/postgres/names.h"
#include "connectors/postgres/publications.h"
#include "connectors/postgres/slot.h"

namespace trailgate::postgres {
namespace {

constexpr std::chrono::seconds kOpenDdlPatience{30};

// NULL if something is missing.
constexpr std::string_view kSealSql = R"((
  SELECT 'Trailgate logs schema changes: ' || string_agg(oid || '/' || xmin, ' ' ORDER BY oid)
  FROM pg_event_trigger WHERE evtname ~ '^trailgate_change_' AND evtenabled = 'A'
  HAVING count(*) = 4 AND EXISTS (
    SELECT FROM pg_publication p, pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE p.pubname = '{0}' AND n.nspname = '{1}' AND c.relname = '{2}' AND (p.puballtables
      OR EXISTS (SELECT FROM pg_publication_rel WHERE prpubid = p.oid AND prrelid = c.oid)))))";

constexpr std::string_view kDropChangeTriggers = R"(
  DROP EVENT TRIGGER IF EXISTS trailgate_change_ddl_command_start;
  DROP EVENT TRIGGER IF EXISTS trailgate_change_ddl_command_end;
  DROP EVENT TRIGGER IF EXISTS trailgate_change_sql_drop;
  DROP EVENT TRIGGER IF EXISTS trailgate_change_table_rewrite;)";

// A prepared transaction has no process. CREATE INDEX CONCURRENTLY outlasts its first transaction.
// VACUUM takes the same lock as the mildest changes.
constexpr std::string_view kOlderDdlSql = R"(
  SELECT coalesce('process ' || l.pid, 'a prepared transaction') AS holder
  FROM pg_locks l LEFT JOIN pg_stat_activity a USING (pid)
  WHERE l.database = (SELECT oid FROM pg_database WHERE datname = current_database())
    AND (locktype = 'object' OR locktype = 'relation' AND mode IN (
      'AccessExclusiveLock', 'ShareLock', 'ShareRowExclusiveLock', 'ShareUpdateExclusiveLock'))
    AND coalesce(least(xact_start, query_start) <= $1::timestamptz, true)
    AND coalesce(backend_type, '') NOT IN ('autovacuum worker', 'parallel worker')
    AND NOT EXISTS (SELECT FROM pg_stat_progress_vacuum v WHERE v.pid = l.pid))";

std::string SealSql() {
  return fmt::format(kSealSql, kInsertPublication, kAdminSchema, kEventTable);
}

std::string SealStateSql() {
  return fmt::format(R"(
    SELECT seal, seal = {} AS is_intact, seal ~ '^Trailgate logs' AS was_sealed,
      EXISTS (SELECT FROM pg_replication_slots WHERE {}) AS has_readers
    FROM (SELECT (SELECT obj_description(oid, 'pg_publication') FROM pg_publication
                  WHERE pubname = '{}')) stored(seal))",
                     SealSql(), kIsExtractSlotSql, kPublication);
}

std::string SealIsIntactSql() {
  return fmt::format("SELECT FROM ({}) state WHERE is_intact", SealStateSql());
}

Error BrokenSeal() {
  return {ErrorCode::kGap,
          "the event triggers that log schema changes have been dropped, disabled or altered, so "
          "changes may have been missed",
          fmt::format("make any such change on the targets; then run COMMENT ON PUBLICATION {} IS "
                      "NULL, and start this Extract once as a superuser",
                      kPublication)};
}

std::string StampSql(std::string_view value) {
  return fmt::format(
      "DO $body$ BEGIN EXECUTE format('COMMENT ON PUBLICATION {} IS %L', {}); END $body$",
      kPublication, value);
}

// The triggers do not see a command that began before they were made.
void AwaitOlderDdl(Connection& connection) {
  const std::string now = connection.Execute("SELECT now()").First().Text("now");
  const Deadline deadline(kOpenDdlPatience);
  while (true) {
    const Result holders = connection.Execute(std::string(kOlderDdlSql), {now});
    if (holders.Empty()) {
      return;
    }
    if (deadline.Passed()) {
      throw Error(ErrorCode::kUnavailable,
                  fmt::format("schema changes cannot be logged yet, as {} may be amid one",
                              holders.First().Text("holder")),
                  "try again once that transaction has ended");
    }
    Sleep(Milliseconds(20));
  }
}

}  // namespace

std::optional<Error> FindDdlProblem(Connection& connection) {
  const Result result = connection.Execute(SealStateSql());
  const ResultRow state = result.First();
  if (state.Flag("is_intact")) {
    return std::nullopt;
  }
  if (state.Flag("was_sealed") && state.Flag("has_readers")) {
    return BrokenSeal();
  }
  if (connection.IsSuperuser()) {
    return std::nullopt;
  }
  return Error(ErrorCode::kPermissionDenied,
               fmt::format("PostgreSQL logs schema changes only through event triggers, which "
                           "role {} may not create",
                           connection.User()),
               "start an Extract with the DDL parameter once as a superuser; or remove the "
               "parameter, and make each change on the target too");
}

bool SetUpDdl(Connection& connection) {
  if (const std::optional<Error> problem = FindDdlProblem(connection)) {
    throw Error(*problem);
  }
  if (!connection.Execute(SealIsIntactSql()).Empty()) {
    return false;
  }
  CreateBookkeeping(connection);
  // A set-up that ends before the seal is taken up again with the same triggers.
  const std::string draft = "'Not yet: ' || " + SealSql();
  CreateUnless(
      connection,
      fmt::format("SELECT FROM ({}) state WHERE is_intact OR seal = {}", SealStateSql(), draft),
      fmt::format("{}{}{}{}{}{}{}", kActAsFirstSuperuserSql, kDropChangeTriggers, CreateStoreSql(),
                  CreateDescribersSql(connection.Version()), RememberAllSql(),
                  CreateChangeTriggersSql(connection.Version()), StampSql(draft)));
  AwaitOlderDdl(connection);
  CreateUnless(connection, SealIsIntactSql(), RememberAllSql() + StampSql(SealSql()));
  return true;
}

void CheckDdlSeal(Connection& connection) {
  if (connection.Execute(SealIsIntactSql()).Empty()) {
    throw BrokenSeal();
  }
}

bool IsSuperusersTable(Connection& connection, Oid table) {
  return !connection
              .Execute(
                  "SELECT FROM pg_class c JOIN pg_roles r ON r.oid = c.relowner "
                  "WHERE c.oid = $1 AND r.rolsuper",
                  {std::to_string(table)})
              .Empty();
}

}  // namespace trailgate::postgres
