#include "connectors/postgres/snapshot/table_storage.h"

#include <fmt/core.h>

#include "connectors/postgres/types.h"

namespace trailgate::postgres {
namespace {

// Catalog tables are read as of the snapshot, while functions such as pg_relation_filenode() see
// the present. So do our locks, which are those of the partitions that the table has now.
constexpr std::string_view kTableStorageSql = R"(
  WITH RECURSIVE root AS (
    SELECT c.oid AS id, c.relkind = 'p' AS partitioned
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = $1 AND c.relname = $2),
  tree(id) AS (
    SELECT id FROM root
    UNION ALL
    SELECT h.inhrelid FROM tree JOIN pg_inherits h ON h.inhparent = tree.id AND {attached}
    WHERE (SELECT partitioned FROM root)),
  above(id) AS (
    SELECT id FROM root
    UNION ALL SELECT h.inhparent FROM above JOIN pg_inherits h ON h.inhrelid = above.id),
  locked AS (
    SELECT c.oid AS id FROM pg_locks l JOIN pg_class c ON c.oid = l.relation
    WHERE (SELECT partitioned FROM root) AND l.pid = pg_backend_pid()
      AND c.relkind IN ('r', 'p', 'f') AND c.relnamespace <> 'pg_catalog'::regnamespace)
  SELECT c.oid AS id, n.nspname, c.relname, c.relkind, root.partitioned,
    c.oid = root.id AND c.oid IS DISTINCT FROM to_regclass($3)::oid
      OR c.relkind = 'r' AND c.relfilenode IS DISTINCT FROM pg_relation_filenode(c.oid)
      AS rewritten,
    root.partitioned AND (c.oid NOT IN (TABLE locked)
                          OR EXISTS (TABLE locked EXCEPT TABLE tree EXCEPT TABLE above))
      AS repartitioned,
    c.relkind <> 'f' AND has_schema_privilege(n.oid, 'USAGE')
      AND has_table_privilege(c.oid, 'SELECT') AND NOT row_security_active(c.oid)
      AND c.oid::regclass::text = format('%I.%I', n.nspname, c.relname) AS readable,
    EXISTS (SELECT FROM pg_attribute a WHERE a.attrelid = c.oid AND {generated}) AS generated,
    pages, pg_table_size(c.oid) AS bytes,
    CASE WHEN c.relpages > 0 AND c.reltuples > 0 THEN c.reltuples / c.relpages * pages
         ELSE pg_stat_get_live_tuples(c.oid) END::int8 AS row_count
  FROM root, pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace,
       LATERAL (SELECT pg_relation_size(c.oid) / current_setting('block_size')::int) AS s(pages)
  WHERE c.oid = ANY (ARRAY(TABLE tree)) ORDER BY c.oid)";

SnapshotTooOld ChangedSince(const TableName& table, std::string_view how) {
  return SnapshotTooOld(
      fmt::format("table {} has been {} since the snapshot was taken", ToString(table), how));
}

Result DescribeStorage(Connection& connection, const TableName& name) {
  return connection.Execute(
      fmt::format(
          kTableStorageSql,
          fmt::arg("attached", connection.Version() >= 140000 ? "NOT h.inhdetachpending" : "true"),
          fmt::arg("generated", IsGeneratedSql(connection.Version()))),
      {name.schema, name.name, Identifier(name)});
}

// Unlike LOCK TABLE, a query needs no more rights than the read will.
void LockForReading(Connection& connection, const TableName& name) {
  const Result known = connection.Execute(
      R"(SELECT c.relkind FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
         WHERE n.nspname = $1 AND c.relname = $2)",
      {name.schema, name.name});
  const bool partitioned = !known.Empty() && known.First().Text("relkind") == "p";
  const Result lock = connection.Try(
      fmt::format("SELECT FROM {} {} LIMIT 0", partitioned ? "" : "ONLY", Identifier(name)));
  const bool is_gone = lock.SqlState() == sql_state::kUndefinedTable ||
                       lock.SqlState() == sql_state::kInvalidSchemaName;
  if (is_gone && known.Empty()) {
    throw Error(ErrorCode::kNotFound,
                fmt::format("database {} has no table {}", connection.Database(), ToString(name)),
                "create it, or leave it out");
  }
  if (is_gone) {
    throw ChangedSince(name, "dropped or renamed");
  }
  if (lock.Failed()) {
    throw ReadError(connection, name, lock);
  }
  if (known.Empty()) {
    throw ChangedSince(name, "created");
  }
}

}  // namespace

TableStorage LockTableStorage(Connection& connection, const TableName& name) {
  LockForReading(connection, name);
  TableStorage table{.name = name};
  const Result result = DescribeStorage(connection, name);
  for (const ResultRow& row : result.Rows()) {
    if (row.Flag("repartitioned")) {
      throw ChangedSince(name, "given other partitions");
    }
    if (row.Flag("rewritten")) {
      throw ChangedSince(name, "truncated, rewritten or replaced");
    }
    table.partitioned = row.Flag("partitioned");
    table.has_generated_columns = table.has_generated_columns || row.Flag("generated");
    if (row.Text("relkind") == "p") {
      continue;
    }
    table.heaps_are_readable = table.heaps_are_readable && row.Flag("readable");
    table.heaps.push_back({.id = row.Id("id"),
                           .name = {row.Text("nspname"), row.Text("relname")},
                           .pages = static_cast<std::uint64_t>(row.Integer("pages"))});
    table.size.rows += row.Integer("row_count");
    table.size.bytes += row.Integer("bytes");
  }
  return table;
}

Error ReadError(const Connection& connection, const TableName& table, const Result& failure) {
  if (failure.SqlState() != sql_state::kInsufficientPrivilege) {
    return failure.ToError();
  }
  return {ErrorCode::kPermissionDenied,
          fmt::format("role {} may not read all of table {}: {}", connection.User(),
                      ToString(table), failure.Message()),
          fmt::format("GRANT USAGE ON SCHEMA {0} TO {2}; GRANT SELECT ON {1} TO {2}; and, if the "
                      "table has row security, ALTER ROLE {2} BYPASSRLS",
                      Identifier(table.schema), Identifier(table), Identifier(connection.User()))};
}

}  // namespace trailgate::postgres
