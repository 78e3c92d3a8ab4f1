#include "connectors/postgres/ddl/store_sql.h"

#include <fmt/core.h>

#include "connectors/postgres/names.h"
#include "connectors/postgres/table_sql.h"

namespace trailgate::postgres {
namespace {

// `part` only gives a type to the rows of functions.
// `lookup` finds the table of a dropped index or sequence, and a table's former partitions.
// A sequence for `version` would change the application's lastval().
constexpr std::string_view kCreateStoreTables = R"sql(
  DROP TABLE IF EXISTS {schema}.remembered_part;
  CREATE TABLE IF NOT EXISTS {schema}.part (owner bigint, kind text, id oid, fields jsonb);
  CREATE TABLE {schema}.remembered_part (
    LIKE {schema}.part,
    lookup text,
    version pg_lsn NOT NULL DEFAULT pg_current_wal_insert_lsn());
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

// Of a dropped table, only what places it among the others is given.
constexpr std::string_view kCreateRemember = R"sql(
  CREATE OR REPLACE FUNCTION {schema}.remember_parts(bigint[]) RETURNS jsonb
  LANGUAGE plpgsql AS $body$
  DECLARE
    parts jsonb;
  BEGIN
    WITH fresh AS (SELECT DISTINCT * FROM {schema}.describe_parts($1)),
    stored AS (
      SELECT owner, kind, id, (array_agg(fields ORDER BY version DESC))[1] AS fields,
        array_agg(ctid ORDER BY version DESC) AS places
      FROM {schema}.remembered_part WHERE owner = ANY ($1) GROUP BY 1, 2, 3),
    paired AS (
      SELECT owner, kind, id, places, stored.fields AS before, fresh.fields AS after,
        coalesce(stored.fields = fresh.fields, false) AS same
      FROM stored FULL JOIN fresh USING (owner, kind, id)),
    removed AS (
      DELETE FROM {schema}.remembered_part WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM {schema}.remembered_part WHERE ctid = ANY (ARRAY(
          SELECT unnest(CASE WHEN same THEN places[2:] ELSE places END) FROM paired))
        FOR UPDATE SKIP LOCKED))),
    added AS (
      INSERT INTO {schema}.remembered_part
      SELECT owner, kind, id, after,
        CASE kind WHEN 'table' THEN 'partition ' || (after ->> 'parent_id')
                  WHEN 'column' THEN 'sequence ' || (after ->> 'sequence_id')
                  WHEN 'index' THEN 'index ' || (after ->> 'identity') END
      FROM paired WHERE after IS NOT NULL AND NOT same)
    SELECT jsonb_agg(jsonb_build_object(
      'owner', owner, 'kind', kind, 'id', id::bigint, 'same', same,
      'before', CASE WHEN NOT same THEN before END, 'after', after))
    INTO parts FROM paired
    WHERE kind IN ('table', 'key', 'parent') OR owner IN (SELECT owner FROM fresh);
    RETURN coalesce(parts, '[]');
  END $body$;
)sql";

// It gives some tables and their ancestors as they are remembered, which takes no lock.
constexpr std::string_view kCreateReaders = R"sql(
  CREATE OR REPLACE FUNCTION {schema}.recall_parts(bigint[], whole boolean)
  RETURNS SETOF {schema}.part LANGUAGE plpgsql STABLE AS $body$
  BEGIN
    RETURN QUERY
    WITH RECURSIVE above(id) AS (
      SELECT unnest($1)
      UNION
      SELECT (SELECT (fields ->> 'parent_id')::bigint FROM {schema}.remembered_part
              WHERE owner = above.id AND kind = 'table' ORDER BY version DESC LIMIT 1) FROM above)
    SELECT DISTINCT ON (1, 2, 3) owner, kind, id, fields FROM {schema}.remembered_part
    WHERE owner = ANY (ARRAY(TABLE above)) AND (kind = 'table' OR whole AND kind <> 'rewrite')
    ORDER BY 1, 2, 3, version DESC;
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
                       fmt::arg("publication", kInsertPublication));
  };
  std::string sql = filled(kCreateStoreTables);
  for (const std::string_view name :
       {kEventTable, kFormerTable, std::string_view("remembered_part"), std::string_view("part")}) {
    const std::string table = fmt::format("{}.{}", kAdminSchema, name);
    sql += fmt::format(kGuardTable, fmt::arg("schema", kAdminSchema), fmt::arg("table", table),
                       fmt::arg("identity", name == kEventTable ? "DEFAULT" : "FULL"),
                       fmt::arg("revoke_all", RevokeAllSql(table)));
  }
  return sql + filled(kCreateRemember) + filled(kCreateReaders);
}

std::string RememberAllSql() {
  return fmt::format(kRememberAll, kAdminSchema);
}

}  // namespace trailgate::postgres
