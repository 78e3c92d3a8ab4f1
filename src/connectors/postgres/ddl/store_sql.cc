#include "connectors/postgres/ddl/store_sql.h"

#include <fmt/core.h>

#include "connectors/postgres/names.h"
#include "connectors/postgres/table_sql.h"

namespace trailgate::postgres {
namespace {

// `part` only gives a type to the rows of functions.
// `lookup` finds the table of a dropped index or sequence, and a table's former partitions.
constexpr std::string_view kCreateStoreTables = R"sql(
  DROP TABLE IF EXISTS {schema}.remembered_part CASCADE;
  CREATE TABLE IF NOT EXISTS {schema}.part (owner bigint, kind text, id oid, fields jsonb);
  CREATE TABLE {schema}.remembered_part (
    LIKE {schema}.part,
    lookup text,
    version pg_lsn NOT NULL);
  CREATE INDEX ON {schema}.remembered_part (owner);
  CREATE INDEX ON {schema}.remembered_part (lookup) WHERE lookup IS NOT NULL;

  CREATE TABLE IF NOT EXISTS {schema}.{events} (
    body text NOT NULL,
    lsn pg_lsn,
    xid bigint DEFAULT txid_current() % 4294967296,
    filled_table oid,
    PRIMARY KEY (lsn, xid));
  CREATE TABLE IF NOT EXISTS {schema}.{former} (
    lsn pg_lsn,
    xid bigint DEFAULT txid_current() % 4294967296,
    table_id oid,
    fields jsonb NOT NULL,
    PRIMARY KEY (lsn, xid, table_id));

  CREATE OR REPLACE FUNCTION {schema}.refuse_others() RETURNS trigger LANGUAGE plpgsql
  SET search_path = pg_catalog, pg_temp AS $body$
  BEGIN
    IF NOT (SELECT rolsuper FROM pg_roles WHERE rolname = current_user) THEN
      RAISE insufficient_privilege USING MESSAGE = 'only Trailgate writes to ' || tg_table_name;
    END IF;
    RETURN NULL;
  END $body$;
)sql";

// They hold only what the catalog shows to all, and anybody's pg_dump must be able to read them.
// The trigger stops even a role that may write to every table. The identity lets rows be deleted
// where another publication takes all tables.
constexpr std::string_view kGuardTable = R"sql(
  {revoke_all}
  GRANT SELECT ON {table} TO PUBLIC;
  ALTER TABLE {table} REPLICA IDENTITY {identity};
  DROP TRIGGER IF EXISTS refuse_others ON {table};
  CREATE TRIGGER refuse_others BEFORE INSERT OR UPDATE OR DELETE ON {table}
  FOR EACH STATEMENT EXECUTE PROCEDURE {schema}.refuse_others();
  ALTER TABLE {table} ENABLE ALWAYS TRIGGER refuse_others;
)sql";

// Two SERIALIZABLE transactions that each read and wrote `remembered_part` would conflict. The
// server tracks no reads of its catalogs, so they leave their changes there, each time as the body
// of a new function. A part's latest version counts, and one without fields has been removed.
constexpr std::string_view kCreateKnownParts = R"sql(
  CREATE OR REPLACE FUNCTION {schema}.later_parts() RETURNS SETOF {schema}.remembered_part
  LANGUAGE plpgsql STABLE ROWS 10 AS $body$
  BEGIN
    RETURN QUERY
    SELECT DISTINCT ON (r.owner, r.kind, r.id) r.*
    FROM pg_proc, jsonb_populate_recordset(NULL::{schema}.remembered_part,
                                           substr(prosrc, 3)::jsonb) r
    WHERE {is_later} ORDER BY r.owner, r.kind, r.id, r.version DESC;
  END $body$;

  CREATE OR REPLACE FUNCTION {schema}.known_parts(bigint[]) RETURNS SETOF {schema}.part
  LANGUAGE plpgsql STABLE ROWS 20 AS $body$
  BEGIN
    RETURN QUERY
    SELECT * FROM (
      SELECT DISTINCT ON (1, 2, 3) owner, kind, id, fields
      FROM (TABLE {schema}.remembered_part UNION ALL SELECT * FROM {schema}.later_parts()) versions
      WHERE owner = ANY ($1) ORDER BY 1, 2, 3, version DESC) latest
    WHERE fields IS NOT NULL;
  END $body$;

  CREATE OR REPLACE FUNCTION {schema}.look_up_owners(text[]) RETURNS SETOF bigint
  LANGUAGE plpgsql STABLE ROWS 10 AS $body$
  BEGIN
    RETURN QUERY
    WITH later AS (SELECT * FROM {schema}.later_parts())
    SELECT owner FROM {schema}.remembered_part r WHERE lookup = ANY ($1) AND NOT EXISTS (
      SELECT FROM later l
      WHERE (l.owner, l.kind, l.id) = (r.owner, r.kind, r.id) AND l.version > r.version)
    UNION
    SELECT owner FROM later WHERE lookup = ANY ($1);
  END $body$;
)sql";

constexpr std::string_view kIsLaterFunction =
    "proname ~ '^later_parts_' AND pronamespace = '{}'::regnamespace";

// Only one transaction at a time can move those changes to the table, and a single writer makes no
// cycle of conflicts. A SERIALIZABLE one still waits until there are many.
// A sequence for `version` would change the application's lastval().
constexpr std::string_view kCreateStoreParts = R"sql(
  CREATE OR REPLACE FUNCTION {schema}.write_parts({schema}.remembered_part[]) RETURNS void
  LANGUAGE plpgsql AS $body$
  BEGIN
    DELETE FROM {schema}.remembered_part WHERE ctid = ANY (ARRAY(
      SELECT r.ctid FROM {schema}.remembered_part r
      JOIN unnest($1) n USING (owner, kind, id)
      WHERE r.owner = ANY (ARRAY(SELECT DISTINCT owner FROM unnest($1))) AND r.version < n.version
      FOR UPDATE OF r SKIP LOCKED));
    INSERT INTO {schema}.remembered_part SELECT * FROM unnest($1) WHERE fields IS NOT NULL;
  END $body$;

  CREATE OR REPLACE FUNCTION {schema}.move_later_parts() RETURNS boolean
  LANGUAGE plpgsql SET lock_timeout = '1ms' AS $body$
  DECLARE
    names text;
    parts {schema}.remembered_part[];
  BEGIN
    SELECT string_agg('{schema}.' || proname, ', '), ARRAY(SELECT {schema}.later_parts())
    INTO names, parts FROM pg_proc WHERE {is_later};
    IF names IS NOT NULL THEN
      EXECUTE 'DROP FUNCTION ' || names;
      PERFORM {schema}.write_parts(parts);
    END IF;
    RETURN true;
  EXCEPTION WHEN lock_not_available OR undefined_function OR serialization_failure THEN
    RETURN false;
  END $body$;

  CREATE OR REPLACE FUNCTION {schema}.store_parts({schema}.part[]) RETURNS void
  LANGUAGE plpgsql AS $body$
  DECLARE
    is_serializable boolean := current_setting('transaction_isolation') = 'serializable';
    here pg_lsn := pg_current_wal_insert_lsn();
    parts {schema}.remembered_part[];
    waiting bigint;
  BEGIN
    IF coalesce(cardinality($1), 0) = 0 THEN
      RETURN;
    END IF;
    parts := ARRAY(
      SELECT ROW(owner, kind, id, fields,
        CASE kind WHEN 'table' THEN 'partition ' || (fields ->> 'parent_id')
                  WHEN 'column' THEN 'sequence ' || (fields ->> 'sequence_id')
                  WHEN 'index' THEN 'index ' || (fields ->> 'identity')
                  WHEN 'rewrite' THEN 'rewrite ' || (fields ->> 'xid') END,
        here)::{schema}.remembered_part
      FROM unnest($1));
    SELECT count(*) INTO waiting FROM pg_proc WHERE {is_later};
    IF waiting > (CASE WHEN is_serializable THEN {most_later} ELSE 0 END) THEN
      waiting := CASE WHEN {schema}.move_later_parts() THEN 0 ELSE waiting END;
    END IF;
    IF is_serializable OR waiting > 0 THEN
      EXECUTE format('CREATE FUNCTION {schema}.later_parts_%s_%s() RETURNS void LANGUAGE sql AS %L',
                     txid_current(), here - '0/0', '--' || to_jsonb(parts)::text);
    ELSE
      PERFORM {schema}.write_parts(parts);
    END IF;
  END $body$;

  REVOKE ALL ON FUNCTION {schema}.write_parts, {schema}.move_later_parts, {schema}.store_parts
  FROM PUBLIC;
  SELECT {schema}.move_later_parts();
  DELETE FROM {schema}.remembered_part;
)sql";

// Each is read with every later change.
constexpr int kMostLaterFunctions = 32;

// Of a dropped table, only what places it among the others is given.
constexpr std::string_view kCreateRemember = R"sql(
  CREATE OR REPLACE FUNCTION {schema}.remember_parts(bigint[]) RETURNS jsonb
  LANGUAGE plpgsql AS $body$
  DECLARE
    parts jsonb;
    changes {schema}.part[];
  BEGIN
    WITH fresh AS (SELECT DISTINCT * FROM {schema}.describe_parts($1)),
    paired AS (
      SELECT owner, kind, id, stored.fields AS before, fresh.fields AS after,
        coalesce(stored.fields = fresh.fields, false) AS same
      FROM {schema}.known_parts($1) stored FULL JOIN fresh USING (owner, kind, id))
    SELECT jsonb_agg(jsonb_build_object(
        'owner', owner, 'kind', kind, 'id', id::bigint, 'same', same,
        'before', CASE WHEN NOT same THEN before END, 'after', after))
      FILTER (WHERE kind IN ('table', 'key', 'parent') OR owner IN (SELECT owner FROM fresh)),
      array_agg(ROW(owner, kind, id, after)::{schema}.part) FILTER (WHERE NOT same)
    INTO parts, changes FROM paired;
    PERFORM {schema}.store_parts(changes);
    RETURN coalesce(parts, '[]');
  END $body$;
)sql";

// It gives some tables and their ancestors as they are remembered, which takes no lock.
constexpr std::string_view kCreateReaders = R"sql(
  CREATE OR REPLACE FUNCTION {schema}.recall_parts(bigint[], whole boolean)
  RETURNS SETOF {schema}.part LANGUAGE plpgsql STABLE AS $body$
  DECLARE
    owners bigint[] := $1;
    above bigint[] := $1;
  BEGIN
    WHILE cardinality(above) > 0 LOOP
      above := ARRAY(SELECT (fields ->> 'parent_id')::bigint FROM {schema}.known_parts(above)
                     WHERE kind = 'table' AND fields ? 'parent_id'
                     EXCEPT SELECT unnest(owners));
      owners := owners || above;
    END LOOP;
    RETURN QUERY
    SELECT * FROM {schema}.known_parts(owners) WHERE kind = 'table' OR whole AND kind <> 'rewrite';
  END $body$;

  DO $body$
  BEGIN
    IF NOT EXISTS (SELECT FROM pg_publication_tables WHERE pubname = '{publication}'
                   AND schemaname = '{schema}' AND tablename = '{events}') THEN
      ALTER PUBLICATION {publication} ADD TABLE {schema}.{events};
    END IF;
  END $body$;
)sql";

// A few at a time, as one answer has a limit.
constexpr std::string_view kRememberAll = R"sql(
  SELECT count({0}.remember_parts(owners)) FROM (
    SELECT array_agg(owner) AS owners FROM (
      SELECT owner, row_number() OVER () / 200 AS lot FROM (
        SELECT oid::bigint FROM pg_class WHERE relkind IN ('r', 'p') AND oid >= 16384
        UNION ALL
        SELECT -oid::bigint FROM pg_type WHERE typtype <> 'b' AND oid >= 16384) known(owner)) lots
    GROUP BY lot) each_lot;
)sql";

}  // namespace

std::string CreateStoreSql() {
  const auto filled = [](std::string_view script) {
    return fmt::format(fmt::runtime(script), fmt::arg("schema", kAdminSchema),
                       fmt::arg("events", kEventTable), fmt::arg("former", kFormerTable),
                       fmt::arg("publication", kInsertPublication),
                       fmt::arg("is_later", fmt::format(kIsLaterFunction, kAdminSchema)),
                       fmt::arg("most_later", kMostLaterFunctions));
  };
  std::string sql = filled(kCreateStoreTables);
  for (const std::string_view name :
       {kEventTable, kFormerTable, std::string_view("remembered_part"), std::string_view("part")}) {
    const std::string table = fmt::format("{}.{}", kAdminSchema, name);
    sql += fmt::format(kGuardTable, fmt::arg("schema", kAdminSchema), fmt::arg("table", table),
                       fmt::arg("identity", name == kEventTable ? "DEFAULT" : "FULL"),
                       fmt::arg("revoke_all", RevokeAllSql(table)));
  }
  return sql + filled(kCreateKnownParts) + filled(kCreateStoreParts) + filled(kCreateRemember) +
         filled(kCreateReaders);
}

std::string RememberAllSql() {
  return fmt::format(kRememberAll, kAdminSchema);
}

}  // namespace trailgate::postgres
