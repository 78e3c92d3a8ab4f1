#include "connectors/postgres/ddl/trigger_sql.h"

#include <fmt/core.h>

#include "connectors/postgres/ddl/store_sql.h"
#include "connectors/postgres/names.h"
#include "connectors/postgres/value_settings.h"

namespace trailgate::postgres {
namespace {

// The owners of what a command names or drops. A command on a schema counts only if it is a rename.
constexpr std::string_view kCreateTouched = R"sql(
  CREATE OR REPLACE FUNCTION {schema}.touched_owners(event text) RETURNS bigint[]
  LANGUAGE plpgsql AS $body$
  DECLARE
    d record;
    owners bigint[];
    lookups text[] := ARRAY['rewrite ' || txid_current_if_assigned()];
  BEGIN
    IF event = 'sql_drop' THEN
      SELECT array_agg(CASE
          WHEN object_type IN ('table', 'table column') THEN objid::bigint
          WHEN object_type = 'type' THEN -objid::bigint
          WHEN object_type IN ('table constraint', 'default value') THEN
            to_regclass(format('%I.%I', address_names[1], address_names[2]))::oid::bigint END),
        lookups || array_agg(CASE object_type WHEN 'index' THEN 'index ' || object_identity
                                              WHEN 'sequence' THEN 'sequence ' || objid END)
      INTO owners, lookups FROM pg_event_trigger_dropped_objects()
      WHERE NOT is_temporary AND schema_name IS DISTINCT FROM '{schema}';
    ELSE
      FOR d IN SELECT DISTINCT classid::regclass::text AS catalog, objid
               FROM pg_event_trigger_ddl_commands() WHERE schema_name IS DISTINCT FROM 'pg_temp'
      LOOP
        IF d.catalog = 'pg_class' THEN
          lookups := lookups || ('sequence ' || d.objid);
          owners := owners || ARRAY(
            SELECT CASE relkind
              WHEN 'c' THEN -reltype::bigint
              WHEN 'S' THEN (SELECT min(refobjid::bigint) FROM pg_depend
                             WHERE classid = c.tableoid AND objid = c.oid AND refclassid = classid)
              ELSE coalesce((SELECT indrelid FROM pg_index WHERE indexrelid = c.oid), c.oid)::bigint
            END FROM pg_class c WHERE c.oid = d.objid);
        ELSIF d.catalog = 'pg_type' THEN
          owners := owners || -d.objid::bigint;
        ELSIF d.catalog = 'pg_constraint' THEN
          owners := owners || ARRAY(SELECT conrelid::bigint - contypid::bigint FROM pg_constraint
                                    WHERE oid = d.objid);
        ELSIF d.catalog = 'pg_namespace' THEN
          owners := owners || ARRAY(
            SELECT p.owner FROM pg_namespace n, {schema}.known_parts(ARRAY(
              SELECT unnest(ARRAY[m.objid::bigint, -m.objid::bigint]) FROM pg_depend m
              WHERE m.refclassid = n.tableoid AND m.refobjid = n.oid)) p
            WHERE n.oid = d.objid AND p.kind IN ('table', 'type')
              AND p.fields ->> 'nspname' <> n.nspname);
        END IF;
      END LOOP;
    END IF;
    -- Temporary tables, functions and grants must not wait for, or conflict with, anything here.
    IF owners IS NULL THEN
      RETURN NULL;
    END IF;
    RETURN ARRAY(SELECT o FROM unnest(owners) o WHERE o <> 0
                 UNION SELECT {schema}.look_up_owners(lookups));
  END $body$;
)sql";

// A command names only the topmost table. Partitions are looked at if they have come or gone, or if
// their table has changed in more than its name; so attaching one does not describe them all.
constexpr std::string_view kCreateCompare = R"sql(
  CREATE OR REPLACE FUNCTION {schema}.compare_parts(owners bigint[]) RETURNS jsonb
  LANGUAGE plpgsql AS $body$
  DECLARE
    parts jsonb := '[]';
    seen bigint[];
    is_deep boolean := false;
  BEGIN
    WHILE cardinality(owners) > 0 LOOP
      parts := parts || {schema}.remember_parts(owners);
      seen := seen || owners;
      is_deep := is_deep OR EXISTS (SELECT FROM jsonb_to_recordset(parts) p(kind text, same boolean)
                                    WHERE NOT same AND kind <> 'table');
      WITH now AS (
        SELECT inhrelid::bigint AS id FROM pg_inherits
        WHERE inhparent = ANY (ARRAY(SELECT o::oid FROM unnest(owners) o WHERE o > 0))),
      was AS (SELECT {schema}.look_up_owners(ARRAY(SELECT 'partition ' || unnest(owners))))
      SELECT ARRAY((SELECT id FROM now WHERE is_deep)
                   UNION (TABLE now EXCEPT TABLE was) UNION (TABLE was EXCEPT TABLE now)
                   EXCEPT SELECT unnest(seen)) INTO owners;
    END LOOP;
    RETURN parts;
  END $body$;
)sql";

// Adds the tables above those that changed, and those that use a changed type; which tables have
// rows; what those hold in a new column; and what a copy will need.
constexpr std::string_view kCreateComplete = R"sql(
  CREATE OR REPLACE FUNCTION {schema}.surround_parts(parts jsonb) RETURNS jsonb
  LANGUAGE plpgsql AS $body$
  DECLARE
    more jsonb;
  BEGIN
    WITH RECURSIVE p AS (
      SELECT * FROM jsonb_to_recordset(parts)
        p(owner bigint, kind text, id oid, same boolean, before jsonb, after jsonb)),
    holder(owner, id) AS (
      SELECT owner, (-owner)::oid FROM p WHERE kind = 'type' AND (same OR before IS NOT NULL)
      UNION
      SELECT owner, coalesce((SELECT reltype FROM pg_class c
                              WHERE c.tableoid = d.classid AND c.oid = d.objid), d.objid)
      FROM holder JOIN pg_depend d ON d.refclassid = 'pg_type'::regclass AND d.refobjid = holder.id
      WHERE d.classid IN ('pg_type'::regclass, 'pg_class'::regclass)),
    used AS (
      SELECT owner, typrelid FROM holder JOIN pg_type t ON t.oid = holder.id WHERE typrelid <> 0),
    recalled AS (
      SELECT * FROM (
        SELECT * FROM {schema}.recall_parts(ARRAY(
          SELECT DISTINCT (side ->> 'parent_id')::bigint FROM p, unnest(ARRAY[before, after]) side
          WHERE kind = 'table'), true)
        UNION
        SELECT * FROM {schema}.recall_parts(ARRAY(SELECT typrelid::bigint FROM used), false)) r
      WHERE owner NOT IN (SELECT owner FROM p)),
    present AS (SELECT owner, owner::oid AS id FROM p WHERE kind = 'table' AND after IS NOT NULL),
    seed(catalog, id) AS (
      SELECT DISTINCT s.catalog::oid, s.id::oid
      FROM (SELECT kind, after FROM p WHERE NOT same OR kind = 'column'
            UNION ALL SELECT kind, fields FROM recalled WHERE kind <> 'table') q,
        LATERAL (VALUES ('pg_class'::regclass, after ->> 'table_id'),
                        ('pg_class', after ->> 'sequence_id'),
                        ('pg_attrdef', after ->> 'default_id'),
                        ('pg_class', CASE kind WHEN 'index' THEN after ->> 'id' END),
                        ('pg_constraint', CASE kind WHEN 'check' THEN after ->> 'id' END),
                        ('pg_constraint', after ->> 'clause_id')) s(catalog, id)
      WHERE s.id IS NOT NULL),
    fact(owner, kind, id, fields) AS (
      SELECT owner, 'user', typrelid, jsonb_build_object('table_id', typrelid) FROM used
      UNION ALL
      SELECT owner, 'rows', 0, jsonb_build_object('table_id', id) FROM present
      WHERE pg_relation_size(id) > 0
      UNION ALL
      SELECT attrelid::bigint, 'missing', attnum::oid,
        jsonb_build_object('attname', attname, 'value', array_to_string(attmissingval, ''))
      FROM pg_attribute WHERE attrelid = ANY (ARRAY(SELECT id FROM present)) AND atthasmissing
        AND attname::text = ANY (ARRAY(SELECT after ->> 'attname' FROM p
                                       WHERE kind = 'column' AND before IS NULL AND NOT same))
      UNION ALL
      SELECT n.* FROM (SELECT array_agg(catalog), array_agg(id) FROM seed) s(catalogs, ids),
        {schema}.describe_needs(catalogs, ids) n)
    SELECT jsonb_agg(jsonb_build_object('owner', owner, 'kind', kind, 'id', id::bigint,
                                        'same', same, 'after', fields))
    INTO more FROM (SELECT *, true AS same FROM recalled UNION ALL SELECT *, false FROM fact) x;
    RETURN parts || coalesce(more, '[]');
  END $body$;
)sql";

// A slot's restart point is before the start of every transaction that it has yet to send.
constexpr std::string_view kCreateLog = R"sql(
  CREATE OR REPLACE FUNCTION {schema}.log_event(facts jsonb, parts jsonb) RETURNS void
  LANGUAGE plpgsql AS $body$
  DECLARE
    here pg_lsn := pg_current_wal_insert_lsn();
    passed pg_lsn := coalesce((SELECT restart_lsn FROM pg_replication_slots
                               WHERE database = current_database() ORDER BY 1 LIMIT 1), here);
    filled oid;
    place tid;
  BEGIN
    IF current_setting('transaction_isolation') = 'read committed' THEN
      DELETE FROM {schema}.{events} WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM {schema}.{events} WHERE lsn < passed FOR UPDATE SKIP LOCKED));
      DELETE FROM {schema}.{former} WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM {schema}.{former} WHERE lsn < passed FOR UPDATE SKIP LOCKED));
    END IF;
    INSERT INTO {schema}.{former} (lsn, table_id, fields)
    SELECT DISTINCT ON (owner) here, owner, before
    FROM jsonb_to_recordset(parts) p(owner bigint, kind text, before jsonb)
    WHERE kind = 'table' AND before IS NOT NULL;

    INSERT INTO {schema}.{events} (body, lsn)
    VALUES (jsonb_build_object('facts', facts, 'parts', parts), here) RETURNING ctid INTO place;
    IF facts ->> 'tag' IN ('CREATE TABLE AS', 'SELECT INTO') THEN
      SELECT owner INTO filled FROM jsonb_to_recordset(parts) p(owner bigint, kind text)
      WHERE kind = 'rows';
    END IF;
    IF filled IS NULL THEN
      DELETE FROM {schema}.{events} WHERE ctid = place;
    ELSE
      UPDATE {schema}.{events} SET filled_table = filled,
        body = jsonb_build_object('facts', facts - 'query' - 'context', 'parts', parts)
      WHERE ctid = place;
    END IF;
  END $body$;
)sql";

// The triggers' names make them fire before those that publish tables, whose own statements then
// find nothing new. A comment is how a table turns out to be one of ours.
constexpr std::string_view kCreateChangeTriggers = R"sql(
  CREATE OR REPLACE FUNCTION {schema}.on_change() RETURNS event_trigger
  LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off
  SET enable_seqscan = off SET enable_tidscan = on SET enable_hashjoin = on SET lc_messages = 'C'
  SET lock_timeout = '500ms' {settings} AS $body$
  DECLARE
    owners bigint[];
    parts jsonb;
    context text;
    facts jsonb := jsonb_build_object('tag', tg_tag, 'user', session_user,
                                      'version', current_setting('server_version_num'));
  BEGIN
    GET DIAGNOSTICS context = PG_CONTEXT;
    facts := facts || jsonb_build_object('depth', length(context));
    IF octet_length(context) <= {longest_text} THEN
      facts := facts || jsonb_build_object('context', context);
    END IF;
    IF strpos(context, chr(10)) = 0 AND octet_length(current_query()) <= {longest_text} THEN
      facts := facts || jsonb_build_object('query', current_query());
    END IF;
    BEGIN
      IF tg_event = 'ddl_command_start' THEN
        PERFORM {schema}.log_event(facts || jsonb_build_object('is_start', true), '[]');
      ELSIF tg_event = 'table_rewrite' THEN
        owners := ARRAY[pg_event_trigger_table_rewrite_oid()::bigint];
        PERFORM {schema}.store_parts(ARRAY(
          SELECT ROW(owner, 'rewrite', pg_event_trigger_table_rewrite_reason(),
                     jsonb_build_object('table_id', owner, 'xid', txid_current()))::{schema}.part
          FROM unnest(owners) owner
          WHERE (SELECT relpersistence FROM pg_class WHERE oid = owner::oid) <> 't'));
      ELSIF tg_tag = 'COMMENT' THEN
        PERFORM {schema}.store_parts(ARRAY(
          SELECT ROW(owner, kind, id, NULL)::{schema}.part FROM {schema}.known_parts(ARRAY(
            SELECT objid::bigint FROM pg_event_trigger_ddl_commands() WHERE object_type = 'table'
              AND obj_description(objid, 'pg_class') = '{our_comment}'))));
      ELSE
        owners := {schema}.touched_owners(tg_event);
        parts := {schema}.compare_parts(owners);
        IF parts @> jsonb_build_array(jsonb_build_object('same', false)) THEN
          PERFORM {schema}.log_event(facts, {schema}.surround_parts(parts));
        END IF;
      END IF;
    EXCEPTION WHEN OTHERS THEN
      -- The application's statement must go on, and the copies of its tables must not.
      IF tg_event = 'ddl_command_start' THEN
        RETURN;
      END IF;
      PERFORM {schema}.log_event(facts || jsonb_build_object('failure', SQLERRM), coalesce((
        SELECT jsonb_agg(jsonb_build_object('owner', owner, 'kind', 'table', 'id', 0, 'same', true,
                                            'after', fields))
        FROM (SELECT owner, fields FROM {schema}.recall_parts(owners, false)
              UNION ALL
              SELECT c.oid::bigint, jsonb_build_object('nspname', nspname, 'relname', relname)
              FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
              WHERE c.oid::bigint = ANY (owners) AND c.relkind IN ('r', 'p') AND NOT EXISTS (
                SELECT FROM {schema}.known_parts(ARRAY[c.oid::bigint]) WHERE kind = 'table')
             ) known), '[]'));
    END;
  EXCEPTION WHEN OTHERS THEN
    RAISE WARNING 'Trailgate could not log a schema change: %', SQLERRM;
  END $body$;

  REVOKE ALL ON FUNCTION {schema}.on_change, {schema}.log_event, {schema}.surround_parts,
    {schema}.compare_parts, {schema}.touched_owners, {schema}.remember_parts FROM PUBLIC;
)sql";

constexpr std::string_view kCreateOneTrigger = R"(
  CREATE EVENT TRIGGER trailgate_change_{0} ON {0} {2} EXECUTE PROCEDURE {1}.on_change();
  ALTER EVENT TRIGGER trailgate_change_{0} ENABLE ALWAYS;)";

// Each statement of a batch logs the whole batch.
constexpr std::size_t kLongestLoggedText = std::size_t{64} << 10;

}  // namespace

std::string CreateChangeTriggersSql(int server_version) {
  // Planning its queries takes longer than running them.
  std::string settings = server_version >= 120000 ? "SET plan_cache_mode = force_generic_plan" : "";
  for (const auto& [name, value] : kValueSettings) {
    settings += fmt::format(" SET {} = '{}'", name, value);
  }
  const std::string script = fmt::format("{}{}{}{}{}", kCreateTouched, kCreateCompare,
                                         kCreateComplete, kCreateLog, kCreateChangeTriggers);
  std::string sql = fmt::format(
      fmt::runtime(script), fmt::arg("schema", kAdminSchema), fmt::arg("events", kEventTable),
      fmt::arg("former", kFormerTable), fmt::arg("settings", settings),
      fmt::arg("longest_text", kLongestLoggedText), fmt::arg("our_comment", kCheckpointComment));
  for (const std::string_view event : {"ddl_command_end", "sql_drop", "table_rewrite"}) {
    sql += fmt::format(kCreateOneTrigger, event, kAdminSchema, "");
  }
  // This one only puts the statement ahead of its rows.
  return sql + fmt::format(kCreateOneTrigger, "ddl_command_start", kAdminSchema,
                           "WHEN TAG IN ('CREATE TABLE AS', 'SELECT INTO')");
}

}  // namespace trailgate::postgres
