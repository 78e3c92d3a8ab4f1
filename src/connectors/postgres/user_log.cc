#include "connectors/postgres/user_log.h"

#include <fmt/core.h>

#include "connectors/postgres/names.h"
#include "connectors/postgres/table_sql.h"

namespace trailgate::postgres {
namespace {

// The check stops even a role that may write to every table from giving another's name. No
// statement here reads another transaction's row, so none adds a serialisation conflict. A
// transaction that has turned read-only leaves its row behind, and inside REFRESH MATERIALIZED VIEW
// nothing may be deferred. NOT VALID lets a dump that holds such a row be restored.
constexpr std::string_view kCreateUserLog = R"(
  CREATE TABLE {schema}.{table} (
    id bigint PRIMARY KEY,
    login name NOT NULL) {options};
  ALTER TABLE {schema}.{table} ADD CHECK (id = txid_current() AND login = session_user) NOT VALID;
  {revoke_all}
  {publish}

  CREATE FUNCTION {schema}.forget_user() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
  SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET enable_tidscan = on AS $body$
  BEGIN
    IF NOT current_setting('transaction_read_only')::boolean THEN
      DELETE FROM {schema}.{table} WHERE ctid = NEW.ctid;
    END IF;
    RETURN NULL;
  END $body$;
  REVOKE ALL ON FUNCTION {schema}.forget_user FROM PUBLIC;
  CREATE CONSTRAINT TRIGGER forget AFTER INSERT ON {schema}.{table} INITIALLY DEFERRED
  FOR EACH ROW EXECUTE PROCEDURE {schema}.forget_user();
  ALTER TABLE {schema}.{table} ENABLE ALWAYS TRIGGER forget;

  CREATE FUNCTION {schema}.note_user() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
  SET search_path = pg_catalog, pg_temp AS $body$
  BEGIN
    BEGIN
      {note_user};
    EXCEPTION WHEN insufficient_privilege THEN
      SET CONSTRAINTS {schema}.forget IMMEDIATE;
      {note_user};
    END;
    IF tg_op = 'DELETE' THEN
      RETURN OLD;
    END IF;
    RETURN NEW;
  END $body$;
  GRANT EXECUTE ON FUNCTION {schema}.note_user TO PUBLIC;
)";

// pg_trigger.tgtype of BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE, for each statement.
constexpr int kBeforeEveryStatement = 62;

}  // namespace

std::string CreateUserLogSql(std::string_view schema, int server_version) {
  const std::string table = fmt::format("{}.{}", schema, kUserLogTable);
  // To give back empty pages, vacuum would lock the table against the application.
  const std::string_view options = server_version >= 120000 ? "WITH (vacuum_truncate = off)" : "";
  return fmt::format(kCreateUserLog, fmt::arg("schema", schema), fmt::arg("table", kUserLogTable),
                     fmt::arg("options", options), fmt::arg("publish", PublishOwnTableSql(table)),
                     fmt::arg("revoke_all", RevokeAllSql(table)),
                     fmt::arg("note_user", NoteUserSql(schema)));
}

std::string NoteUserSql(std::string_view schema) {
  return fmt::format(
      "INSERT INTO {}.{} VALUES (txid_current(), session_user) ON CONFLICT DO NOTHING", schema,
      kUserLogTable);
}

std::string IsTrustedSql(std::string_view owner) {
  return fmt::format(
      "EXISTS (SELECT FROM pg_publication WHERE pubname = '{}' AND pg_has_role({}, pubowner, "
      "'USAGE'))",
      kPublication, owner);
}

std::string UserFunctionsSql() {
  return fmt::format(R"(SELECT f.oid FROM pg_proc f JOIN pg_namespace s ON s.oid = f.pronamespace
                        WHERE f.proname = 'note_user' AND s.nspname IN ('{}', '{}') AND {})",
                     kSchema, kAdminSchema, IsTrustedSql("f.proowner"));
}

std::string IsUserTriggerSql() {
  return fmt::format(
      "(g.tgtype = {} AND g.tgqual IS NULL AND g.tgattr::text = '' AND g.tgfoid IN ({}))",
      kBeforeEveryStatement, UserFunctionsSql());
}

std::optional<std::string> FindUserLog(Connection& connection) {
  const Result result =
      connection.Execute(fmt::format("SELECT pronamespace::regnamespace::text AS name FROM pg_proc "
                                     "WHERE oid IN ({}) ORDER BY 1 DESC",
                                     UserFunctionsSql()));
  return result.Empty() ? std::nullopt : std::optional(result.First().Text("name"));
}

bool HasTrustedOwner(Connection& connection, Oid table) {
  return !connection
              .Execute(fmt::format("SELECT FROM pg_class WHERE oid = {} AND {}", table,
                                   IsTrustedSql("relowner")))
              .Empty();
}

}  // namespace trailgate::postgres
