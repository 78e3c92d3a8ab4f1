#include "connectors/postgres/schema/object_sql.h"

#include <fmt/format.h>

#include <vector>

#include "connectors/postgres/schema/catalog_queries.h"
#include "connectors/postgres/schema/harmful_calls.h"

namespace trailgate::postgres {
namespace {

// Columns that only some versions have are read through to_jsonb().
constexpr std::string_view kRangeSql = R"(
  (SELECT format('CREATE TYPE %s AS RANGE (SUBTYPE = %s', i.identity, format_type(r.rngsubtype, NULL))
     || coalesce((SELECT format(', SUBTYPE_OPCLASS = %s.%I', opcnamespace::regnamespace, opcname)
                  FROM pg_opclass WHERE oid = r.rngsubopc AND NOT opcdefault), '')
     || coalesce((SELECT format(', COLLATION = %s.%I', collnamespace::regnamespace, collname)
                  FROM pg_collation WHERE oid = r.rngcollation AND collname <> 'default'), '')
     || coalesce(', SUBTYPE_DIFF = ' || nullif(r.rngsubdiff::oid, 0)::regproc::text, '')
     || coalesce((SELECT ', MULTIRANGE_TYPE_NAME = ' || m.oid::regtype::text FROM pg_type m
                  WHERE m.oid = (to_jsonb(r) ->> 'rngmultitypid')::oid
                    AND m.typname NOT IN (regexp_replace(t.typname, 'range', 'multirange'),
                                          t.typname || '_multirange')), '')
     || ')'
   FROM pg_range r WHERE r.rngtypid = t.oid AND r.rngcanonical = 0))";

constexpr std::string_view kCollationSql = R"(
  (SELECT format('CREATE COLLATION %s (', i.identity)
     || CASE l.collprovider
          WHEN 'c' THEN format('LC_COLLATE = %L, LC_CTYPE = %L', l.collcollate, l.collctype)
          ELSE format('PROVIDER = %s, LOCALE = %L',
                      CASE l.collprovider WHEN 'i' THEN 'icu' ELSE 'builtin' END,
                      coalesce(j ->> 'colllocale', j ->> 'colliculocale', j ->> 'collcollate')) END
     || CASE j ->> 'collisdeterministic' WHEN 'false' THEN ', DETERMINISTIC = false' ELSE '' END
     || coalesce(', RULES = ' || quote_literal(j ->> 'collicurules'), '') || ')'
   FROM to_jsonb(l) j WHERE l.collnamespace <> 'pg_catalog'::regnamespace))";

constexpr std::string_view kObjectsSql = R"(
  SELECT o.rank, i.type AS kind, i.identity, s.type AS address_type,
    s.object_names::text AS names, s.object_args::text AS arguments,
    n.nspname, coalesce(t.typname, c.relname) AS name,
    format_type(q.seqtypid, NULL) AS number_type, c.relkind IN ('r', 'p') AS is_row_type,
    CASE
      WHEN t.typtype = 'e' THEN
        format('CREATE TYPE %s AS ENUM (%s)', i.identity,
               (SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder)
                FROM pg_enum WHERE enumtypid = t.oid))
      WHEN t.typtype = 'd' THEN
        format('CREATE DOMAIN %s AS %s%s%s', i.identity, format_type(t.typbasetype, t.typtypmod),
               {domain_collation}, CASE WHEN t.typnotnull THEN ' NOT NULL' END)
      WHEN c.relkind = 'c' THEN
        format('CREATE TYPE %s AS (%s)', i.identity,
               (SELECT string_agg(format('%I %s%s', a.attname,
                                         format_type(a.atttypid, a.atttypmod), {field_collation}),
                                  ', ' ORDER BY a.attnum)
                FROM pg_attribute a WHERE a.attrelid = c.oid AND NOT a.attisdropped))
      WHEN t.typtype = 'r' THEN {range}
      WHEN l.oid IS NOT NULL THEN {collation}
      WHEN e.oid IS NOT NULL THEN
        format('CREATE EXTENSION %I SCHEMA %I', e.extname, n.nspname)
      WHEN q.seqrelid IS NOT NULL THEN {sequence}
    END AS sql, clause.*
  FROM unnest($1::regclass[], $2::oid[]) WITH ORDINALITY o(catalog, id, rank)
  CROSS JOIN pg_identify_object(o.catalog, o.id, 0) i
  CROSS JOIN pg_identify_object_as_address(o.catalog, o.id, 0) s
  LEFT JOIN pg_type t ON o.catalog = 'pg_type'::regclass AND t.oid = o.id
  LEFT JOIN pg_collation l ON o.catalog = 'pg_collation'::regclass AND l.oid = o.id
  LEFT JOIN pg_extension e ON o.catalog = 'pg_extension'::regclass AND e.oid = o.id
  LEFT JOIN pg_sequence q ON o.catalog = 'pg_class'::regclass AND q.seqrelid = o.id
  LEFT JOIN pg_class c ON c.oid = coalesce(t.typrelid, q.seqrelid)
  LEFT JOIN pg_namespace n
    ON n.oid = coalesce(t.typnamespace, l.collnamespace, e.extnamespace, c.relnamespace)
  LEFT JOIN LATERAL (
    SELECT 0::oid AS clause_id, '' AS clause_name, false AS clause_late,
           'SET DEFAULT ' || pg_get_expr(t.typdefaultbin, 0) AS clause_sql
    WHERE t.typdefaultbin IS NOT NULL
    UNION ALL
    SELECT k.oid, k.conname::text, NOT k.convalidated,
           format('ADD CONSTRAINT %I %s', k.conname, pg_get_constraintdef(k.oid))
    FROM pg_constraint k WHERE k.contypid = t.oid AND k.contype = 'c') clause ON true
  ORDER BY o.rank, clause_name)";

}  // namespace

std::string ObjectsQuery() {
  return fmt::format(kObjectsSql, fmt::arg("sequence", kSequenceOptionsSql),
                     fmt::arg("range", kRangeSql), fmt::arg("collation", kCollationSql),
                     fmt::arg("domain_collation", CollateSql("t.typcollation", "t.typbasetype")),
                     fmt::arg("field_collation", CollateSql("a.attcollation", "a.atttypid")));
}

Result QueryObjects(Connection& connection, std::span<const ObjectId> objects) {
  std::vector<std::string_view> catalogs;
  std::vector<Oid> ids;
  for (const ObjectId& object : objects) {
    catalogs.push_back(object.catalog);
    ids.push_back(object.id);
  }
  return connection.Execute(WithCallsSql(ObjectsQuery(), kClauseTreeSql),
                            {ArrayOf(catalogs), ArrayOf(ids)});
}

Prerequisite ReadPrerequisite(const ResultRow& row) {
  return {.kind = row.Text("kind"),
          .identity = row.Text("identity"),
          .address = {row.Text("address_type"), row.Text("names"), row.Text("arguments")},
          .name = {row.Text("nspname"), row.Text("name")},
          .sql = row.Text("sql"),
          .number_type = row.Text("number_type"),
          .is_row_type = row.Flag("is_row_type")};
}

std::optional<Clause> ReadDomainClause(const ResultRow& row) {
  if (row.Text("clause_sql").empty()) {
    return std::nullopt;
  }
  return Clause{.name = row.Text("clause_name"),
                .sql = row.Text("clause_sql"),
                .late = row.Flag("clause_late"),
                .calls = ReadColumnNames(row, "calls")};
}

std::string CollateSql(std::string_view collation, std::string_view type) {
  return fmt::format(R"(
    (SELECT format(' COLLATE %s.%I', collnamespace::regnamespace, collname) FROM pg_collation
     WHERE oid = {0} AND {0} <> (SELECT typcollation FROM pg_type WHERE oid = {1})))",
                     collation, type);
}

}  // namespace trailgate::postgres
