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

std::string SealSql() {
  return fmt::format(kSealSql, kInsertPublication, kAdminSchema, kEventTable);
}

std::string SealStateSql() {
  return fmt::format(R"(
    SELECT seal = {} AS is_intact, seal ~ '^Trailgate logs' AS was_sealed,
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

// A transaction that was altering tables while the triggers were made has not been seen by them.
void RememberOpenDdl(Connection& connection) {
  const std::string lockers = R"(
    SELECT array_agg(DISTINCT virtualtransaction) AS ids FROM pg_locks
    WHERE mode IN ('AccessExclusiveLock', 'ShareLock', 'ShareRowExclusiveLock')
      AND locktype = 'relation' AND pid <> pg_backend_pid()
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))";
  const std::string ids = connection.Execute(lockers).First().Text("ids");
  const Deadline deadline(kOpenDdlPatience);
  while (!ids.empty() && !deadline.Passed() &&
         !connection.Execute("SELECT FROM pg_locks WHERE virtualtransaction = ANY ($1)", {ids})
              .Empty()) {
    Sleep(Milliseconds(20));
  }
  connection.Execute(RememberAllSql());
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
  const std::string seal = fmt::format(
      "DO $body$ BEGIN EXECUTE format('COMMENT ON PUBLICATION {} IS %L', {}); END $body$",
      kPublication, SealSql());
  CreateUnless(connection, SealIsIntactSql(),
               fmt::format("{}{}{}{}{}{}{}", kActAsFirstSuperuserSql, kDropChangeTriggers,
                           CreateStoreSql(), CreateDescribersSql(connection.Version()),
                           RememberAllSql(), CreateChangeTriggersSql(connection.Version()), seal));
  RememberOpenDdl(connection);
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
