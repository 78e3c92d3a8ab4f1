#include "connectors/postgres/schema/catalog_queries.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <vector>

#include "base/text.h"
#include "connectors/postgres/schema/object_sql.h"
#include "connectors/postgres/types.h"

namespace trailgate::postgres {
namespace {

// An SQL expression that lists the storage options in an array; NULL if there are none.
// Newer servers keep pg_attver on retyped columns for themselves, and older ones refuse it.
std::string StorageOptionsSql(std::string_view array, std::string_view prefix = "") {
  return fmt::format(R"((SELECT string_agg(format('{}%I=%L', option_name, option_value), ', ')
                         FROM pg_options_to_table({}) WHERE option_name <> 'pg_attver'))",
                     prefix, array);
}

}  // namespace

bool HasSchema(Connection& connection, const std::string& name) {
  return !connection.Execute("SELECT FROM pg_catalog.pg_namespace WHERE nspname = $1", {name})
              .Empty();
}

bool IsPartitioned(Connection& connection, const TableName& table) {
  const Result found = connection.Execute(
      "SELECT FROM pg_class WHERE oid = to_regclass($1) AND relkind = 'p'", {Identifier(table)});
  return !found.Empty();
}

std::string OwnRowsSql(Connection& connection, const TableName& table) {
  return (IsPartitioned(connection, table) ? "" : "ONLY ") + Identifier(table);
}

// In hexadecimal, with blanks between them, and in the encoding of Trailgate's own sessions. An
// event trigger runs in the application's session, whose encoding textsend() would use.
std::string NameListSql(std::string_view name, std::string_view order) {
  return fmt::format(R"(string_agg(encode(convert_to({},
    CASE getdatabaseencoding() WHEN 'SQL_ASCII' THEN 'SQL_ASCII' ELSE 'UTF8' END), 'hex'), ' '
    ORDER BY {}))",
                     name, order);
}

std::string ColumnNamesSql(std::string_view table, std::string_view numbers) {
  return fmt::format(R"(
    (SELECT {}
     FROM unnest({}) WITH ORDINALITY u(number, place)
     JOIN pg_attribute a ON a.attrelid = {} AND a.attnum = u.number))",
                     NameListSql("a.attname", "u.place"), numbers, table);
}

std::vector<std::string> ReadColumnNames(const ResultRow& row, const char* column) {
  std::vector<std::string> names = absl::StrSplit(row.Text(column), ' ', absl::SkipEmpty());
  for (std::string& name : names) {
    name = FromHex(name);
  }
  return names;
}

std::string WantedTablesSql(std::span<const TableName> tables) {
  std::vector<std::string> schemas;
  std::vector<std::string> names;
  for (const TableName& table : tables) {
    schemas.push_back(Literal(table.schema));
    names.push_back(Literal(table.name));
  }
  return fmt::format(
      "unnest(ARRAY[{}]::name[], ARRAY[{}]::name[]) WITH ORDINALITY wanted(nspname, relname, rank)",
      fmt::join(schemas, ","), fmt::join(names, ","));
}

Result QueryTrees(Connection& connection, std::span<const TableName> tables) {
  return connection.Execute(fmt::format(R"(
    WITH RECURSIVE tree(rank, id, parent_id, depth) AS (
      SELECT wanted.rank, c.oid, 0::oid, 0
      FROM {} JOIN pg_namespace n USING (nspname)
      JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = wanted.relname
      WHERE c.relkind IN ('r', 'p')
      UNION ALL
      SELECT rank, c.oid, tree.id, depth + 1 FROM tree JOIN pg_inherits h ON h.inhparent = tree.id
      JOIN pg_class c ON c.oid = h.inhrelid AND c.relispartition AND c.relkind IN ('r', 'p'))
    SELECT rank, id AS table_id, parent_id, {}
    FROM tree JOIN pg_class c ON c.oid = tree.id JOIN pg_namespace n ON n.oid = c.relnamespace
    ORDER BY rank, depth, id)",
                                        WantedTablesSql(tables), TableFactsSql()));
}

std::string TableFactsSql() {
  return fmt::format(
      R"(
    n.nspname, c.relname, c.relkind = 'p' AS partitioned,
    c.relpersistence = 'u' AS unlogged, pg_get_expr(c.relpartbound, c.oid) AS bounds,
    concat(CASE c.relkind WHEN 'p' THEN ' PARTITION BY ' || pg_get_partkeydef(c.oid) END,
           (SELECT format(' USING %I', amname) FROM pg_am WHERE oid = c.relam AND amname <> 'heap'),
           ' WITH (' || nullif(concat_ws(', ', {}, {}), '') || ')') AS options)",
      StorageOptionsSql("c.reloptions"),
      StorageOptionsSql("(SELECT reloptions FROM pg_class WHERE oid = c.reltoastrelid)", "toast."));
}

std::string ColumnsQuery(int version) {
  return fmt::format(R"(
    SELECT a.attrelid AS table_id, a.attname, base_id, base_modifier, native_type AS declared_type,
      format_type(base_id, base_modifier) AS native_type, {} AS collation,
      a.attnotnull AND k.convalidated IS NOT false AS not_null,
      k.conname AS not_null_name, k.connoinherit AS not_null_alone, {} AS generation,
      d.oid AS default_id, pg_get_expr(d.adbin, d.adrelid) AS expression,
      CASE a.attidentity WHEN 'a' THEN 'ALWAYS' WHEN 'd' THEN 'BY DEFAULT' END AS identity,
      (SELECT min(p.objid) FROM pg_depend p JOIN pg_sequence q ON q.seqrelid = p.objid
       WHERE p.classid = 'pg_class'::regclass AND p.refclassid = p.classid
         AND p.refobjid = a.attrelid AND p.refobjsubid = a.attnum
         AND p.deptype = CASE a.attidentity WHEN '' THEN 'a' ELSE 'i' END::"char") AS sequence_id,
      'SET STORAGE ' || CASE nullif(a.attstorage, t.typstorage) WHEN 'p' THEN 'PLAIN'
        WHEN 'e' THEN 'EXTERNAL' WHEN 'm' THEN 'MAIN' WHEN 'x' THEN 'EXTENDED' END AS storage,
      'SET COMPRESSION ' || CASE {} WHEN 'p' THEN 'pglz' WHEN 'l' THEN 'lz4' END AS compression,
      'SET STATISTICS ' || nullif(a.attstattarget, -1)::text AS statistics,
      'SET (' || {} || ')' AS options
    FROM pg_attribute a {} JOIN pg_type t ON t.oid = a.atttypid
    LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
    LEFT JOIN pg_constraint k
      ON k.conrelid = a.attrelid AND k.contype = 'n' AND k.conkey[1] = a.attnum
    WHERE a.attrelid = ANY ($1::oid[]) AND a.attnum > 0 AND NOT a.attisdropped
    ORDER BY a.attrelid, a.attnum)",
                     CollateSql("a.attcollation", "a.atttypid"),
                     version >= 120000 ? "a.attgenerated" : "''",
                     version >= 140000 ? "a.attcompression" : "''",
                     StorageOptionsSql("a.attoptions"), kJoinBaseType);
}

std::string ChecksQuery() {
  return R"(
    SELECT conrelid AS table_id, oid AS id, conname, NOT convalidated AS late,
      pg_get_constraintdef(oid) AS sql
    FROM pg_constraint
    WHERE conrelid = ANY ($1::oid[]) AND (contype = 'c' OR contype = 'n' AND NOT convalidated)
    ORDER BY conrelid, conname)";
}

// The definition of a key lacks its index's options, which go before any DEFERRABLE.
std::string IndexesQuery() {
  return fmt::format(R"sql(
    SELECT i.indrelid AS table_id, i.indexrelid AS id, x.relname, k.oid AS constraint_id,
      i.indisunique, i.indisprimary, i.indimmediate, i.indisclustered,
      CASE
        WHEN k.oid IS NULL THEN
          substr(pg_get_indexdef(x.oid),
                 1 + length(format('CREATE %sINDEX %I ON %s%s ',
                                   CASE WHEN i.indisunique THEN 'UNIQUE ' END, x.relname,
                                   CASE x.relkind WHEN 'I' THEN 'ONLY ' END, i.indrelid::regclass)))
        WHEN k.contype = 'x' OR x.reloptions IS NULL THEN pg_get_constraintdef(k.oid)
        ELSE regexp_replace(pg_get_constraintdef(k.oid), '( DEFERRABLE( INITIALLY DEFERRED)?)?$',
                            ' WITH (' || {} || ')\1')
      END AS sql,
      (SELECT p.relname FROM pg_inherits h JOIN pg_class p ON p.oid = h.inhparent
       WHERE h.inhrelid = x.oid) AS parent,
      i.indpred IS NULL AND i.indexprs IS NULL AND NOT i.indisexclusion
        AND m.amname IN ('btree', 'hash') AS is_plain,
      {} AS columns
    FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid JOIN pg_am m ON m.oid = x.relam
    LEFT JOIN pg_constraint k
      ON k.conrelid = i.indrelid AND k.conindid = x.oid AND k.contype IN ('p', 'u', 'x')
    WHERE i.indrelid = ANY ($1::oid[]) AND (i.indisvalid OR x.relkind = 'I')
    ORDER BY i.indrelid, i.indisprimary DESC, x.oid)sql",
                     StorageOptionsSql("x.reloptions"),
                     ColumnNamesSql("i.indrelid", "i.indkey[0:i.indnkeyatts - 1]"));
}

// A key of a partitioned table, or to one, has further rows that PostgreSQL makes by itself.
std::string ForeignKeysQuery() {
  return fmt::format(R"(
    SELECT k.conrelid AS table_id, k.oid AS id, k.conname, k.convalidated, k.confdeltype, k.confupdtype,
      left(sql, strpos(sql, mark)) AS head,
      substr(sql, strpos(sql, mark) + length(mark) - 1) AS tail,
      n.nspname, c.relname, root.*, {} AS columns, {} AS parent_columns
    FROM pg_constraint k JOIN pg_class c ON c.oid = k.confrelid
    JOIN pg_namespace n ON n.oid = c.relnamespace
    CROSS JOIN pg_get_constraintdef(k.oid) sql
    CROSS JOIN format(') REFERENCES %s(', k.confrelid::regclass) mark
    CROSS JOIN LATERAL (
      WITH RECURSIVE above(id) AS (
        SELECT c.oid
        UNION ALL
        SELECT h.inhparent FROM above JOIN pg_class p ON p.oid = above.id AND p.relispartition
        JOIN pg_inherits h ON h.inhrelid = p.oid)
      SELECT s.nspname AS root_schema, r.relname AS root_name
      FROM above JOIN pg_class r ON r.oid = above.id AND NOT r.relispartition
      JOIN pg_namespace s ON s.oid = r.relnamespace) root
    WHERE k.conrelid = ANY ($1::oid[]) AND k.contype = 'f' AND NOT EXISTS (
      SELECT FROM pg_constraint p WHERE p.oid = k.conparentid AND p.conrelid = ANY ($1::oid[]))
    ORDER BY k.conrelid, k.conname)",
                     ColumnNamesSql("k.conrelid", "k.conkey"),
                     ColumnNamesSql("k.confrelid", "k.confkey"));
}

std::string InheritanceQuery() {
  return R"(
    SELECT h.inhrelid AS table_id, c.oid AS id, n.nspname, c.relname
    FROM pg_inherits h JOIN pg_class c ON c.oid = h.inhparent AND c.relkind = 'r'
    JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE h.inhrelid = ANY ($1::oid[]) ORDER BY h.inhrelid, h.inhseqno)";
}

}  // namespace trailgate::postgres
