#include "connectors/postgres/ddl/describe_sql.h"

#include <fmt/core.h>

#include "connectors/postgres/names.h"
#include "connectors/postgres/schema/catalog_queries.h"
#include "connectors/postgres/schema/dependencies.h"
#include "connectors/postgres/schema/harmful_calls.h"
#include "connectors/postgres/schema/object_sql.h"
#include "connectors/postgres/table_sql.h"

namespace trailgate::postgres {
namespace {

constexpr std::string_view kCreateCallsIn = R"sql(
  CREATE OR REPLACE FUNCTION {schema}.calls_in(text) RETURNS text
  LANGUAGE plpgsql STABLE STRICT AS $body$
  BEGIN
    RETURN {calls};
  END $body$;
)sql";

constexpr std::string_view kCreateDescribeObjects = R"sql(
  CREATE OR REPLACE FUNCTION {schema}.describe_objects(regclass[], oid[]) RETURNS SETOF jsonb
  LANGUAGE plpgsql STABLE AS $body$
  BEGIN
    RETURN QUERY
    SELECT jsonb_strip_nulls(to_jsonb(x) - 'rank') FROM (
      SELECT z.*, $1[z.rank] AS catalog, $2[z.rank] AS id,
        (SELECT {label_list} FROM pg_enum e
         WHERE z.kind = 'type' AND e.enumtypid = $2[z.rank]) AS labels,
        {schema}.calls_in({clause_tree}) AS calls
      FROM ({objects}) z) x;
  END $body$;
)sql";

// A partition's columns, and the constraints that it inherits, are those of its table.
constexpr std::string_view kCreateDescribeTables = R"sql(
  CREATE OR REPLACE FUNCTION {schema}.describe_columns(oid[]) RETURNS SETOF {schema}.part
  LANGUAGE plpgsql STABLE AS $body$
  BEGIN
    RETURN QUERY
    SELECT x.table_id::bigint, 'column', x.attnum::oid, to_jsonb(x) FROM (
      SELECT z.*, a.attnum, a.atttypid, a.atttypmod, a.attcollation, s.relname AS sequence_name,
        format_type(q.seqtypid, NULL) AS sequence_type,
        CASE WHEN z.sequence_id <> 0 THEN {sequence_options} END AS sequence_options,
        {schema}.calls_in({default_tree}) AS calls
      FROM ({columns}) z
      JOIN pg_attribute a ON a.attrelid = z.table_id AND a.attname = z.attname
      LEFT JOIN pg_class s ON s.oid = z.sequence_id
      LEFT JOIN pg_sequence q ON q.seqrelid = z.sequence_id) x;
  END $body$;

  CREATE OR REPLACE FUNCTION {schema}.describe_tables(oid[]) RETURNS SETOF {schema}.part
  LANGUAGE plpgsql STABLE AS $body$
  BEGIN
    RETURN QUERY
    SELECT x.table_id::bigint, 'table', 0::oid, to_jsonb(x) FROM (
      SELECT c.oid AS table_id, {table_facts},
        (SELECT inhparent FROM pg_inherits
         WHERE c.relispartition AND inhrelid = c.oid) AS parent_id,
        {schema}.calls_in((SELECT partexprs::text FROM pg_partitioned_table
                           WHERE partrelid = c.oid)) AS calls
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.oid = ANY ($1)) x;
    RETURN QUERY
    SELECT * FROM {schema}.describe_columns(
      ARRAY(SELECT oid FROM pg_class WHERE oid = ANY ($1) AND NOT relispartition));
    IF EXISTS (SELECT FROM pg_index WHERE indrelid = ANY ($1)) THEN
      RETURN QUERY
      SELECT x.table_id::bigint, 'index', x.id, to_jsonb(x) FROM (
        SELECT z.*, z.id::regclass AS identity, i.indisvalid, {schema}.calls_in({index_tree}) AS calls
        FROM ({indexes}) z JOIN pg_index i ON i.indexrelid = z.id) x;
    END IF;
    IF EXISTS (SELECT FROM pg_constraint WHERE conrelid = ANY ($1) AND contype <> 'p') THEN
      RETURN QUERY
      SELECT x.table_id::bigint, 'check', x.id, to_jsonb(x) FROM (
        SELECT z.*, {schema}.calls_in({check_tree}) AS calls
        FROM ({checks}) z JOIN pg_constraint k ON k.oid = z.id
        WHERE k.coninhcount = 0
           OR NOT (SELECT relispartition FROM pg_class WHERE oid = z.table_id)) x;
    END IF;
    IF EXISTS (SELECT FROM pg_constraint WHERE conrelid = ANY ($1) AND contype = 'f') THEN
      RETURN QUERY
      SELECT x.table_id::bigint, 'key', x.id, to_jsonb(x) FROM (
        SELECT z.*, k.confrelid, k.condeferrable, k.condeferred
        FROM ({keys}) z JOIN pg_constraint k ON k.oid = z.id AND k.conparentid = 0) x;
    END IF;
    RETURN QUERY SELECT x.table_id::bigint, 'parent', x.id, to_jsonb(x) FROM ({inheritance}) x;
  END $body$;
)sql";

// An extension brings its own tables and types to the target. A table that joins one later has a
// copy already, and must not look dropped.
constexpr std::string_view kCreateDescribeParts = R"sql(
  CREATE OR REPLACE FUNCTION {schema}.describe_parts(bigint[]) RETURNS SETOF {schema}.part
  LANGUAGE plpgsql STABLE AS $body$
  DECLARE
    tables oid[] := ARRAY(
      SELECT c.oid FROM pg_class c
      WHERE c.oid = ANY (ARRAY(SELECT o::oid FROM unnest($1) o WHERE o > 0))
        AND c.relpersistence = 'p' AND {is_user_table} AND (
          NOT EXISTS (SELECT FROM pg_depend
                      WHERE classid = c.tableoid AND objid = c.oid AND deptype = 'e')
          OR EXISTS (SELECT FROM {schema}.known_parts(ARRAY[c.oid::bigint]) WHERE kind = 'table')));
    types oid[] := ARRAY(
      SELECT t.oid FROM pg_type t
      WHERE t.oid = ANY (ARRAY(SELECT (-o)::oid FROM unnest($1) o WHERE o <= -16384))
        AND (t.typtype IN ('e', 'd', 'r')
             OR (SELECT relkind FROM pg_class WHERE oid = t.typrelid) = 'c')
        AND t.typnamespace NOT IN (pg_my_temp_schema(), '{schema}'::regnamespace) AND NOT EXISTS (
          SELECT FROM pg_depend WHERE classid = t.tableoid AND objid = t.oid AND deptype = 'e'));
  BEGIN
    IF cardinality(tables) > 0 THEN
      RETURN QUERY
      SELECT p.owner, p.kind, p.id, jsonb_strip_nulls(p.fields)
      FROM {schema}.describe_tables(tables) p;
    END IF;
    IF cardinality(types) > 0 THEN
      RETURN QUERY
      SELECT -(o ->> 'id')::bigint, p.*
      FROM {schema}.describe_objects(
             array_fill('pg_type'::regclass, ARRAY[cardinality(types)]), types) o,
           LATERAL (SELECT 'type', 0::oid,
                      o - ARRAY['clause_id', 'clause_name', 'clause_late', 'clause_sql', 'calls']
                    UNION ALL
                    SELECT 'clause', (o ->> 'clause_id')::oid, o WHERE o ? 'clause_id') p;
    END IF;
  END $body$;
)sql";

// The attributes of a composite type belong to a relation of its own.
constexpr std::string_view kCreateDescribeNeeds = R"sql(
  CREATE OR REPLACE FUNCTION {schema}.describe_needs(oid[], oid[]) RETURNS SETOF {schema}.part
  LANGUAGE plpgsql STABLE AS $body$
  DECLARE
    edges jsonb[];
    catalogs regclass[];
    ids oid[];
  BEGIN
    WITH RECURSIVE edge(catalog, id, needed_catalog, needed_id, is_part) AS (
      SELECT 0::oid, 0::oid, seed.*, false FROM unnest($1, $2) seed
      UNION
      SELECT next.* FROM edge e, LATERAL (
        SELECT e.needed_catalog, e.needed_id, d.refclassid, d.refobjid, d.deptype <> 'n'
        FROM (SELECT e.needed_catalog, e.needed_id
              UNION ALL
              SELECT c.tableoid, c.oid FROM pg_type t JOIN pg_class c ON c.oid = t.typrelid
              WHERE e.needed_catalog = t.tableoid AND t.oid = e.needed_id AND c.relkind = 'c'
             ) own(catalog, id)
        JOIN pg_depend d ON d.classid = own.catalog AND d.objid = own.id AND {is_need}
        UNION ALL
        SELECT 0, 0, k.tableoid, k.oid, false FROM pg_constraint k
        WHERE e.needed_catalog = 'pg_type'::regclass AND k.contypid = e.needed_id) next),
    real AS (SELECT catalog::regclass, id, needed_catalog::regclass, needed_id, is_part
             FROM edge WHERE id <> 0),
    needed AS (SELECT needed_catalog, needed_id FROM real
               UNION SELECT 'pg_class', seqrelid FROM pg_sequence WHERE seqrelid = ANY ($2))
    SELECT ARRAY(SELECT to_jsonb(real) FROM real), array_agg(needed_catalog), array_agg(needed_id)
    INTO edges, catalogs, ids FROM needed;
    RETURN QUERY SELECT 0::bigint, 'edge', 0::oid, e FROM unnest(edges) e;
    IF ids IS NOT NULL THEN
      RETURN QUERY
      SELECT 0::bigint, 'object', 0::oid, o FROM {schema}.describe_objects(catalogs, ids) o;
    END IF;
  END $body$;
)sql";

}  // namespace

std::string CreateDescribersSql(int server_version) {
  const std::string script =
      fmt::format("{}{}{}{}{}", kCreateCallsIn, kCreateDescribeObjects, kCreateDescribeTables,
                  kCreateDescribeParts, kCreateDescribeNeeds);
  return fmt::format(
      fmt::runtime(script), fmt::arg("schema", kAdminSchema), fmt::arg("calls", CallsSql("$1")),
      fmt::arg("is_need", kIsNeedSql), fmt::arg("is_user_table", IsUserTableSql()),
      fmt::arg("default_tree", kDefaultTreeSql), fmt::arg("check_tree", kCheckTreeSql),
      fmt::arg("index_tree", kIndexTreeSql), fmt::arg("clause_tree", kClauseTreeSql),
      fmt::arg("label_list", NameListSql("e.enumlabel", "e.enumsortorder")),
      fmt::arg("sequence_options", kSequenceOptionsSql), fmt::arg("objects", ObjectsQuery()),
      fmt::arg("table_facts", TableFactsSql()), fmt::arg("columns", ColumnsQuery(server_version)),
      fmt::arg("indexes", IndexesQuery()), fmt::arg("checks", ChecksQuery()),
      fmt::arg("keys", ForeignKeysQuery()), fmt::arg("inheritance", InheritanceQuery()));
}

}  // namespace trailgate::postgres
