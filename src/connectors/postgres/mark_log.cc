#include "connectors/postgres/mark_log.h"

#include <fmt/core.h>

#include "connectors/postgres/catalog_resolver.h"
#include "connectors/postgres/event_trigger.h"
#include "connectors/postgres/names.h"
#include "connectors/postgres/publications.h"
#include "connectors/postgres/table_sql.h"
#include "connectors/postgres/user_log.h"
#include "model/journey.h"

namespace trailgate::postgres {
namespace {

// The function admits the roles that an administrator has set apart for replication. The check
// stops a role that may write to every table, since that gives no right to truncate one.
// Anybody's pg_dump must be able to read the table, which is always empty.
constexpr std::string_view kCreateMarkLog = R"(
  DO $body$
  BEGIN
    IF to_regnamespace('{schema}') IS NULL THEN
      CREATE SCHEMA {schema};
    END IF;
  END $body$;
  GRANT USAGE ON SCHEMA {schema} TO PUBLIC;
  CREATE TABLE {schema}.{table} (
    mark text NOT NULL CHECK (has_table_privilege(tableoid, 'TRUNCATE'))) {options};
  ALTER TABLE {schema}.{table} REPLICA IDENTITY FULL;
  {revoke_all}
  GRANT SELECT ON {schema}.{table} TO PUBLIC;
  {publish}

  CREATE FUNCTION {schema}.mark_origin(text) RETURNS void LANGUAGE plpgsql SECURITY DEFINER
  SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET enable_tidscan = on
  SET jit = off AS $body$
  DECLARE
    place tid;
  BEGIN
    IF current_setting('session_replication_role') <> 'replica' THEN
      PERFORM FROM pg_roles r WHERE rolname = session_user AND (rolreplication OR EXISTS (
        SELECT FROM pg_class c, aclexplode(coalesce(relacl, acldefault('r', relowner)))
        WHERE c.oid = '{schema}.{table}'::regclass AND privilege_type = 'INSERT'
          AND pg_has_role(r.oid, grantee, 'USAGE')));
      IF NOT FOUND THEN
        RAISE insufficient_privilege USING MESSAGE = 'only a Replicat may mark its changes';
      END IF;
    END IF;
    INSERT INTO {schema}.{table} VALUES ($1) RETURNING ctid INTO place;
    DELETE FROM {schema}.{table} WHERE ctid = place;
  END $body$;
  GRANT EXECUTE ON FUNCTION {schema}.mark_origin TO PUBLIC;
)";

// Its owner could make the function run anything with the caller's rights. So that must be a role
// which an administrator has tied to this one, or to replication; and for a superuser, another.
std::string UsableMarkLogsSql() {
  return fmt::format(R"(
    SELECT s.nspname
    FROM pg_catalog.pg_proc f JOIN pg_catalog.pg_namespace s ON s.oid = f.pronamespace
    JOIN pg_catalog.pg_roles o ON o.oid = f.proowner
    JOIN pg_catalog.pg_roles me ON me.rolname = current_user
    WHERE f.proname = 'mark_origin' AND s.nspname IN ('{}', '{}') AND {} AND (
      o.rolsuper OR NOT me.rolsuper AND (o.rolreplication
        OR pg_catalog.pg_has_role(me.oid, o.oid, 'MEMBER')
        OR pg_catalog.pg_has_role(o.oid, me.oid, 'MEMBER')))
    ORDER BY o.rolsuper DESC)",
                     kSchema, kAdminSchema, IsTrustedSql("f.proowner"));
}

Error MarkingDenied(const Connection& connection, const std::string& remedy) {
  return {ErrorCode::kPermissionDenied,
          fmt::format("role {} may not mark its changes as replicated", connection.User()), remedy};
}

}  // namespace

// Neither a restored dump nor a promoted standby has all of these in common with its original.
DatabaseFacts FactsWithSite(Connection& connection) {
  const Result result = connection.Execute(R"(
    SELECT pg_catalog.concat_ws(' ', pg_catalog.current_setting('port'),
             pg_catalog.current_setting('cluster_name'),
             CASE WHEN NOT pg_catalog.pg_is_in_recovery() THEN pg_catalog.left(
               pg_catalog.pg_walfile_name(pg_catalog.pg_current_wal_lsn()), 8) END) AS server,
           (EXTRACT(epoch FROM pg_catalog.pg_postmaster_start_time()) * 1000)::bigint AS started)");
  DatabaseFacts facts = connection.Facts();
  facts.site = SiteOf(CatalogResolver::StrandOf(connection) + ' ' + result.First().Text("server"),
                      result.First().Integer("started"));
  return facts;
}

void CreateMarkLog(Connection& connection) {
  const bool is_superuser = connection.IsSuperuser();
  if (is_superuser) {
    CheckAdminSchemaOwner(connection);
  }
  const std::string_view schema = is_superuser ? kAdminSchema : kSchema;
  const std::string table = fmt::format("{}.{}", schema, kMarkTable);
  // To give back empty pages, vacuum would lock the table against Replicats.
  const std::string_view options =
      connection.Version() >= 120000 ? "WITH (vacuum_truncate = off)" : "";
  CreateUnless(
      connection,
      fmt::format("SELECT WHERE EXISTS ({}) OR NOT {}", UsableMarkLogsSql(),
                  IsTrustedSql("current_user")),
      std::string(is_superuser ? kActAsFirstSuperuserSql : "") +
          fmt::format(kCreateMarkLog, fmt::arg("schema", schema), fmt::arg("table", kMarkTable),
                      fmt::arg("options", options), fmt::arg("publish", PublishOwnTableSql(table)),
                      fmt::arg("revoke_all", RevokeAllSql(table))));
}

MarkLog OpenMarkLog(Connection& connection, const DatabaseAddress& address) {
  const Result publication = connection.Execute(
      "SELECT pubowner::regrole::text AS owner FROM pg_catalog.pg_publication WHERE pubname = $1",
      {std::string(kInsertPublication)});
  if (publication.Empty()) {
    return {};
  }
  const std::string role = Identifier(connection.User());
  Result logs = connection.Execute(UsableMarkLogsSql());
  try {
    if (logs.Empty()) {
      Connection maker(address, Connection::Purpose::kReading);
      CreateMarkLog(maker);
      logs = connection.Execute(UsableMarkLogsSql());
    }
  } catch (const Error& error) {
    if (error.IsInterruption()) {
      throw;
    }
    return {.hindrance = error};
  }
  if (logs.Empty()) {
    return {.hindrance = MarkingDenied(
                connection, fmt::format("run ADD TRANDATA there as a superuser, or GRANT {} TO {}",
                                        publication.First().Text("owner"), role))};
  }
  const std::string schema = logs.First().Text("nspname");
  const std::string function = schema + ".mark_origin";
  const Result trial = connection.Try(fmt::format("SELECT {}(''::text)", function));
  if (trial.SqlState() == sql_state::kInsufficientPrivilege) {
    return {.hindrance = MarkingDenied(
                connection, fmt::format("GRANT INSERT ON {}.{} TO {}", schema, kMarkTable, role))};
  }
  if (trial.Failed()) {
    throw trial.ToError();
  }
  return {function};
}

void MarkSession(Connection& connection, const DatabaseAddress& address, const std::string& mark) {
  connection.OpenTransactionsWith("");
  if (const MarkLog log = OpenMarkLog(connection, address); !log.function.empty()) {
    connection.OpenTransactionsWith(
        fmt::format("SELECT {}({}::text);", log.function, Literal(mark)));
  }
}

}  // namespace trailgate::postgres
