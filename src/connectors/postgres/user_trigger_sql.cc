#include "connectors/postgres/user_trigger_sql.h"

#include <fmt/core.h>

#include "connectors/postgres/names.h"
#include "connectors/postgres/table_sql.h"
#include "connectors/postgres/user_log.h"

namespace trailgate::postgres {
namespace {

// The trigger for rows has its table's OID in its name, or attaching one such table to another
// would fail.
constexpr std::string_view kMissingTriggers = R"(
  WITH RECURSIVE scope(id) AS (
    ({tables}) UNION SELECT inhrelid FROM scope JOIN pg_inherits ON inhparent = id),
  lineage(id, member, by_partition) AS (
    SELECT id, id, true FROM scope
    UNION SELECT id, inhparent, by_partition AND c.relispartition
    FROM lineage JOIN pg_inherits ON inhrelid = member JOIN pg_class c ON c.oid = member),
  wanted(id, is_topmost) AS (
    SELECT id, bool_and(member = id)
    FROM lineage JOIN pg_class m ON m.oid = member JOIN pg_namespace n ON n.oid = m.relnamespace
    JOIN pg_class c ON c.oid = id
    WHERE by_partition AND {is_user_table} AND c.relpersistence = 'p' AND (
      EXISTS (SELECT FROM pg_trigger WHERE tgrelid = member AND tgname = '{name}')
      OR EXISTS (SELECT FROM {rules} AS r
                 WHERE n.nspname ~ r.schema_pattern AND m.relname ~ r.table_pattern))
    GROUP BY id),
  needed(id, name) AS (
    SELECT id, '{name}' FROM wanted
    UNION SELECT member, '{name}_below' FROM lineage JOIN wanted USING (id)
    WHERE is_topmost AND member NOT IN (SELECT id FROM wanted)
      AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = member AND tgname = '{name}'))
  SELECT id, format(
    CASE WHEN {is_ours} THEN '' ELSE
      'DROP TRIGGER IF EXISTS %2$I ON %1$s;
       CREATE TRIGGER %2$I BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON %1$s
       FOR EACH STATEMENT EXECUTE PROCEDURE {schema}.note_user();' END
    || 'ALTER TABLE ONLY %1$s ENABLE ALWAYS TRIGGER %2$I', id::regclass, name) AS statements
  FROM needed LEFT JOIN pg_trigger g ON g.tgrelid = id AND g.tgname = name
  WHERE (g.tgenabled = 'A' AND {is_ours}) IS NOT TRUE
  UNION ALL
  SELECT id, format('CREATE TRIGGER {name}_%s BEFORE INSERT OR UPDATE OR DELETE ON %s
                     FOR EACH ROW EXECUTE PROCEDURE {schema}.note_user()', id, id::regclass)
  FROM wanted JOIN pg_class c ON c.oid = id
  WHERE {covers_new_partitions} AND is_topmost AND c.relkind = 'p'
    AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = id AND tgname ~ '^{name}_[0-9]+$')
  UNION ALL
  SELECT id, format('ALTER TABLE ONLY %s DISABLE TRIGGER %I', id::regclass, r.tgname)
  FROM wanted JOIN pg_class c ON c.oid = id AND c.relkind = 'r'
  JOIN pg_trigger g ON g.tgrelid = id AND g.tgname = '{name}' AND g.tgenabled = 'A'
  JOIN pg_trigger r ON r.tgrelid = id AND r.tgname ~ '^{name}_[0-9]+$' AND r.tgenabled <> 'D')";

constexpr std::string_view kUnwantedTriggers = R"(
  WITH RECURSIVE above(id) AS (
    SELECT inhparent FROM pg_inherits JOIN pg_trigger ON tgrelid = inhrelid AND tgname = '{name}'
    UNION SELECT inhparent FROM above JOIN pg_inherits ON inhrelid = id)
  SELECT tgrelid AS id, format('DROP TRIGGER IF EXISTS %I ON %s', tgname, tgrelid::regclass)
    AS statements
  FROM pg_trigger
  WHERE tgname IN ('{name}', '{name}_' || tgrelid) AND tgrelid IN ({tables})
     OR tgname = '{name}_below' AND tgrelid NOT IN (SELECT id FROM above))";

// As a replica, it does not fire for its own statements. It also restores a trigger that has been
// disabled or replaced, which takes less than owning the table.
constexpr std::string_view kCreateUserEventTrigger = R"(
  CREATE FUNCTION {schema}.add_user_triggers() RETURNS event_trigger
  LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off
  SET lock_timeout = '200ms' SET session_replication_role = replica
  SET client_min_messages = warning AS $body$
  DECLARE
    step record;
  BEGIN
    IF tg_event = 'ddl_command_start' THEN
      {note_user};
      RETURN;
    END IF;
    FOR step IN {missing} LOOP
      EXECUTE step.statements;
    END LOOP;
  EXCEPTION WHEN OTHERS THEN
    RAISE WARNING 'Trailgate could not have a table record its users: %', SQLERRM;
  END $body$;

  CREATE EVENT TRIGGER trailgate_user_rows ON ddl_command_start
  WHEN TAG IN ('CREATE TABLE AS', 'SELECT INTO') EXECUTE PROCEDURE {schema}.add_user_triggers();
  CREATE EVENT TRIGGER trailgate_user_tables ON ddl_command_end
  WHEN TAG IN ('CREATE TABLE', 'CREATE TABLE AS', 'SELECT INTO', 'CREATE SCHEMA', 'ALTER TABLE',
               'CREATE TRIGGER')
  EXECUTE PROCEDURE {schema}.add_user_triggers();
)";

constexpr std::string_view kTablesOfCommand = R"(
  SELECT coalesce(g.tgrelid, d.objid) FROM pg_event_trigger_ddl_commands() d
  LEFT JOIN pg_trigger g ON d.classid = 'pg_trigger'::regclass AND g.oid = d.objid
  WHERE d.classid IN ('pg_class'::regclass, 'pg_trigger'::regclass))";

}  // namespace

std::string MissingUserTriggersSql(const UserTriggerScope& scope) {
  return fmt::format(kMissingTriggers, fmt::arg("name", kUserTrigger),
                     fmt::arg("schema", scope.schema), fmt::arg("tables", scope.tables),
                     fmt::arg("rules", scope.rules), fmt::arg("is_user_table", IsUserTableSql()),
                     fmt::arg("is_ours", IsUserTriggerSql()),
                     fmt::arg("covers_new_partitions", scope.covers_new_partitions));
}

std::string UnwantedUserTriggersSql(std::string_view tables) {
  return fmt::format(kUnwantedTriggers, fmt::arg("name", kUserTrigger), fmt::arg("tables", tables));
}

std::string CreateUserEventTriggerSql() {
  const std::string rules = fmt::format("{}.user_rule", kAdminSchema);
  const std::string missing =
      MissingUserTriggersSql({.schema = kAdminSchema, .tables = kTablesOfCommand, .rules = rules});
  return fmt::format(kCreateUserEventTrigger, fmt::arg("schema", kAdminSchema),
                     fmt::arg("note_user", NoteUserSql(kAdminSchema)),
                     fmt::arg("missing", missing));
}

}  // namespace trailgate::postgres
