#include "connectors/postgres/event_trigger.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "base/text.h"
#include "connectors/postgres/capture_starts.h"
#include "connectors/postgres/names.h"
#include "connectors/postgres/raised_identities.h"
#include "connectors/postgres/table_sql.h"

namespace trailgate::postgres {
namespace {

constexpr std::string_view kCreateTables = R"(
  CREATE SCHEMA IF NOT EXISTS {schema};
  CREATE TABLE IF NOT EXISTS {schema}.capture_rule (
    schema_pattern text,
    table_pattern text,
    whole_rows boolean NOT NULL,
    PRIMARY KEY (schema_pattern, table_pattern));
  {create_capture_starts}
  {create_raised_identities}
  {revoke_all}
  GRANT SELECT ON {schema}.capture_rule, {schema}.capture_start TO PUBLIC;
)";

// Its own ALTER TABLE calls it again, and that call must find nothing left to do.
constexpr std::string_view kCreateCaptureTable = R"(
  CREATE OR REPLACE FUNCTION {schema}.capture_table(id oid, tag text) RETURNS void
  LANGUAGE plpgsql AS $body$
  DECLARE
    t record;
    member record;
    root record;
    next_id oid := id;
    wanted boolean := false;
    whole_rows boolean := false;
    had_rows boolean;
  BEGIN
    SELECT c.relkind, c.relpersistence, c.relreplident, {is_published} AS published,
           {has_key} AS has_key, {forbids_whole_rows} AS forbids_whole_rows
    INTO t FROM pg_class c WHERE c.oid = id AND {is_user_table};
    IF NOT FOUND THEN
      RETURN;
    ELSIF t.relkind = 'p' THEN
      PERFORM {schema}.capture_table(inhrelid, tag) FROM pg_inherits WHERE inhparent = id;
      RETURN;
    ELSIF t.relpersistence <> 'p' THEN
      RETURN;
    ELSIF t.forbids_whole_rows AND NOT t.has_key THEN
      IF t.published THEN
        EXECUTE format('ALTER PUBLICATION {publication} DROP TABLE ONLY %s', id::regclass);
      END IF;
      RETURN;
    END IF;

    IF NOT t.published THEN
      WHILE next_id IS NOT NULL LOOP
        SELECT n.nspname, c.relname, h.inhparent, {is_published} AS published,
               c.relkind = 'p' AND c.relreplident = 'f' AS whole_rows
        INTO root
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        LEFT JOIN pg_inherits h ON c.relispartition AND h.inhrelid = c.oid
        WHERE c.oid = next_id;
        SELECT count(*) > 0 AS ruled, coalesce(bool_or(r.whole_rows), false) AS whole_rows
        INTO member FROM {schema}.capture_rule r
        WHERE root.nspname ~ r.schema_pattern AND root.relname ~ r.table_pattern;
        wanted := wanted OR member.ruled OR root.published;
        whole_rows := whole_rows OR member.whole_rows OR root.whole_rows;
        next_id := root.inhparent;
      END LOOP;
      IF NOT wanted THEN
        RETURN;
      END IF;

      had_rows := pg_relation_size(id) > 0;
      IF had_rows AND tag IN ('CREATE TABLE AS', 'SELECT INTO') THEN
        had_rows := NOT EXISTS (
          SELECT FROM pg_publication_tables p
          WHERE p.pubname = '{insert_publication}' AND p.schemaname = root.nspname
            AND p.tablename = root.relname);
      END IF;
      EXECUTE format('ALTER PUBLICATION {publication} ADD TABLE ONLY %s', id::regclass);
      {save_capture_start};
    END IF;

    IF t.relreplident <> 'f' AND (NOT t.has_key OR (whole_rows AND NOT t.forbids_whole_rows)) THEN
      {note_identity};
      EXECUTE format('ALTER TABLE %s REPLICA IDENTITY FULL', id::regclass);
    END IF;
  END $body$;
  REVOKE ALL ON FUNCTION {schema}.capture_table FROM PUBLIC;
)";

constexpr std::string_view kCreateTriggers = R"(
  CREATE OR REPLACE FUNCTION {schema}.on_ddl() RETURNS event_trigger
  LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off
  -- Another open transaction that has created a table holds the publication's lock until it ends.
  SET lock_timeout = '200ms' AS $body$
  BEGIN
    IF tg_event = 'ddl_command_end' THEN
      PERFORM {schema}.capture_table(objid, tg_tag) FROM pg_event_trigger_ddl_commands()
      WHERE classid = 'pg_class'::regclass AND schema_name <> 'pg_temp';
    ELSIF EXISTS (SELECT FROM pg_event_trigger_dropped_objects()
                  WHERE object_type = 'index' AND NOT is_temporary) THEN
      PERFORM {schema}.capture_table(c.oid, tg_tag) FROM pg_class c
      WHERE {is_published} AND c.relreplident <> 'f' AND NOT {has_key};
    END IF;
  EXCEPTION WHEN OTHERS THEN
    -- The application's statement must go on. Extract notices a table that was left out.
    RAISE WARNING 'Trailgate could not prepare a table for capture: %', SQLERRM;
  END $body$;

  DROP EVENT TRIGGER IF EXISTS trailgate_ddl;
  DROP EVENT TRIGGER IF EXISTS trailgate_drop;
  CREATE EVENT TRIGGER trailgate_ddl ON ddl_command_end EXECUTE PROCEDURE {schema}.on_ddl();
  CREATE EVENT TRIGGER trailgate_drop ON sql_drop EXECUTE PROCEDURE {schema}.on_ddl();
  ALTER EVENT TRIGGER trailgate_ddl ENABLE ALWAYS;
  ALTER EVENT TRIGGER trailgate_drop ENABLE ALWAYS;
)";

}  // namespace

std::string EventTriggerExistsSql() {
  return R"(SELECT FROM pg_event_trigger
            WHERE evtname IN ('trailgate_ddl', 'trailgate_drop') AND evtenabled = 'A'
            HAVING count(*) = 2)";
}

std::string CreateEventTriggerSql(int server_version) {
  const std::string script = fmt::format("{}{}{}{}", kActAsFirstSuperuserSql, kCreateTables,
                                         kCreateCaptureTable, kCreateTriggers);
  const std::string save_capture_start = SaveCaptureStartSql(
      kAdminSchema, "id, root.nspname, root.relname, pg_current_wal_insert_lsn(), had_rows, false");
  return fmt::format(
      fmt::runtime(script), fmt::arg("schema", kAdminSchema), fmt::arg("publication", kPublication),
      fmt::arg("insert_publication", kInsertPublication),
      fmt::arg("create_capture_starts", CreateCaptureStartsSql(kAdminSchema)),
      fmt::arg("revoke_all", RevokeAllSql(fmt::format("{}.capture_rule", kAdminSchema)) +
                                 RevokeAllSql(fmt::format("{}.capture_start", kAdminSchema))),
      fmt::arg("create_raised_identities", CreateRaisedIdentitiesSql(kAdminSchema)),
      fmt::arg("note_identity", NoteIdentitySql(kAdminSchema, "id")),
      fmt::arg("save_capture_start", save_capture_start),
      fmt::arg("is_user_table", IsUserTableSql()), fmt::arg("is_published", IsPublishedSql()),
      fmt::arg("has_key", HasKeyIdentitySql(server_version)),
      fmt::arg("forbids_whole_rows", ForbidsWholeRowsSql(server_version)));
}

void CheckAdminSchemaOwner(Connection& connection) {
  const Result result = connection.Execute(
      R"(SELECT r.rolname FROM pg_namespace n JOIN pg_roles r ON r.oid = n.nspowner
         WHERE n.nspname = $1 AND NOT r.rolsuper)",
      {std::string(kAdminSchema)});
  if (!result.Empty()) {
    throw Error(ErrorCode::kInUse,
                fmt::format("schema {} belongs to {}, who is not a superuser", kAdminSchema,
                            result.First().Text("rolname")),
                "drop or rename that schema; Trailgate will create its own");
  }
}

void AddCaptureRule(Connection& connection, const TableSelection::Entry& entry) {
  // The trigger consults rules only for tables that are not published yet.
  const bool whole_rows = entry.whole_rows || entry.whole_rows_if_new || !entry.columns.empty();
  connection.Execute(fmt::format(R"(INSERT INTO {}.capture_rule AS r VALUES ($1, $2, $3)
                     ON CONFLICT (schema_pattern, table_pattern)
                     DO UPDATE SET whole_rows = true WHERE excluded.whole_rows)",
                                 kAdminSchema),
                     {ToRegularExpression(entry.pattern.schema),
                      ToRegularExpression(entry.pattern.table), whole_rows ? "t" : "f"});
}

void RemoveCaptureRule(Connection& connection, const TablePattern& pattern) {
  if (!connection.Execute(EventTriggerExistsSql()).Empty()) {
    RemoveRule(connection, fmt::format("{}.capture_rule", kAdminSchema), pattern);
  }
}

void RemoveRule(Connection& connection, const std::string& table, const TablePattern& pattern) {
  connection.Execute(
      fmt::format("DELETE FROM {} WHERE schema_pattern = $1 AND (table_pattern = $2 OR $2 = $3)",
                  table),
      {ToRegularExpression(pattern.schema), ToRegularExpression(pattern.table),
       ToRegularExpression({"*"})});
}

bool HasCaptureRule(Connection& connection, const TablePattern& pattern) {
  if (connection.Execute(EventTriggerExistsSql()).Empty()) {
    return false;
  }
  const Result result = connection.Execute(
      fmt::format("SELECT FROM {}.capture_rule WHERE schema_pattern IN ($1, $3) AND "
                  "table_pattern IN ($2, $3)",
                  kAdminSchema),
      {ToRegularExpression(pattern.schema), ToRegularExpression(pattern.table),
       ToRegularExpression({"*"})});
  return !result.Empty();
}

std::string ToRegularExpression(const Name& name) {
  const std::string text = name.text.empty() ? "public" : name.text;
  std::string expression = name.quoted ? "^" : "(?i)^";
  for (const char character : name.quoted ? text : LowerCase(text)) {
    if (character == '*') {
      expression += ".*";
    } else if (character == '?') {
      expression += '.';
    } else {
      expression += absl::ascii_ispunct(character) ? "\\" : "";
      expression += character;
    }
  }
  return expression + '$';
}

}  // namespace trailgate::postgres
