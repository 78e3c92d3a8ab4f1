#include "connectors/postgres/target_catalog.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "connectors/postgres/names.h"
#include "connectors/postgres/table_directory.h"
#include "connectors/postgres/table_sql.h"
#include "connectors/postgres/types.h"
#include "connectors/postgres/user_log.h"

namespace trailgate::postgres {
namespace {

// `tree` is the table named by $1 and $2, with all its partitions.
constexpr std::string_view kWithTree = R"(
  WITH RECURSIVE tree(id, is_root) AS (
    SELECT c.oid, true FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = $1 AND c.relname = $2
    UNION ALL
    SELECT c.oid, false FROM tree JOIN pg_inherits h ON h.inhparent = tree.id
    JOIN pg_class c ON c.oid = h.inhrelid AND c.relispartition)
)";

// With only pg_catalog on the path, no user's object can stand in for a built-in one, and
// format_type() qualifies the rest.
Result QueryCatalog(Connection& connection, const std::string& sql,
                    const std::vector<std::string>& parameters = {}) {
  const Result before = connection.Execute("SHOW search_path");
  connection.Execute("SET search_path = pg_catalog, pg_temp");
  Result result = connection.Execute(sql, parameters);
  connection.Execute("SELECT set_config('search_path', $1, false)",
                     {before.First().Text("search_path")});
  return result;
}

std::string MissingGrants(const Connection& connection, const ResultRow& row,
                          const TableName& name) {
  const std::string role = Identifier(connection.User());
  std::string grants;
  if (!row.Flag("may_use_schema")) {
    grants += fmt::format("GRANT USAGE ON SCHEMA {} TO {}; ", Identifier(name.schema), role);
  }
  if (!row.Text("lacks").empty()) {
    grants += fmt::format("GRANT {} ON {} TO {}; ", row.Text("lacks"), Identifier(name), role);
  }
  if (row.Flag("row_security")) {
    grants += fmt::format("ALTER ROLE {} BYPASSRLS; ", role);
  }
  return grants.substr(0, grants.rfind(';'));
}

Oid DescribeBehaviour(Connection& connection, bool replica_role, PostgresTable& table) {
  const Result result =
      QueryCatalog(connection,
                   fmt::format(R"({},
        live AS (
          SELECT g.tgenabled, g.tgisinternal, k.contype,
                 g.tgrelid = k.confrelid
                   AND (k.confdeltype IN ('c', 'n', 'd') OR k.confupdtype IN ('c', 'n', 'd'))
                   AS cascades
          FROM tree JOIN pg_trigger g ON g.tgrelid = tree.id
          LEFT JOIN pg_constraint k ON k.oid = g.tgconstraint
          WHERE g.tgenabled IN ('A', $3) AND g.tgfoid NOT IN ({}) AND g.tgname <> '{}'
          UNION ALL
          SELECT w.ev_enabled, false, NULL, false
          FROM tree JOIN pg_rewrite w ON w.ev_class = tree.id WHERE w.ev_enabled IN ('A', $3))
        SELECT c.oid AS id, c.relkind = 'p' AS partitioned,
          EXISTS (SELECT FROM live WHERE NOT tgisinternal) AS triggers,
          EXISTS (SELECT FROM live WHERE contype = 'f') AS foreign_keys,
          EXISTS (SELECT FROM live WHERE tgenabled = 'O' AND (cascades OR NOT tgisinternal))
            AS repeats_source,
          EXISTS (SELECT FROM tree JOIN pg_index i ON i.indrelid = tree.id
                  JOIN pg_class x ON x.oid = i.indexrelid
                  WHERE (i.indisunique OR i.indisexclusion) AND NOT x.relispartition
                    AND NOT (is_root AND i.indisunique AND i.indisvalid AND i.indimmediate
                             AND i.indpred IS NULL AND i.indexprs IS NULL)) AS other_unique,
          EXISTS (
            SELECT FROM tree JOIN pg_class x ON x.oid = tree.id
            WHERE x.relkind = 'p' OR x.relispartition OR x.relrowsecurity OR x.relchecks > 0
               OR EXISTS (SELECT FROM pg_index WHERE indrelid = x.oid
                          AND (indexprs IS NOT NULL OR indpred IS NOT NULL))
               OR EXISTS (SELECT FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
                          WHERE a.attrelid = x.oid AND a.attnum > 0
                            AND ({} OR t.typnamespace <> 'pg_catalog'::regnamespace)))
            AS value_rules,
          has_schema_privilege(c.relnamespace, 'USAGE') AS may_use_schema,
          row_security_active(c.oid) AS row_security,
          (SELECT string_agg(p, ', ')
           FROM unnest(ARRAY['SELECT', 'INSERT', 'UPDATE', 'DELETE', 'TRUNCATE']) p
           WHERE NOT has_table_privilege(c.oid, p)) AS lacks
        FROM tree JOIN pg_class c ON c.oid = tree.id WHERE is_root)",
                               kWithTree, UserFunctionsSql(), kBlockTrigger,
                               IsGeneratedSql(connection.Version())),
                   {table.name.schema, table.name.name, replica_role ? "R" : "O"});
  if (result.Empty()) {
    throw Error(ErrorCode::kNotFound,
                fmt::format("the target has no table {}", ToString(table.name)), "create it");
  }
  const ResultRow row = result.First();
  if (row.Flag("repeats_source")) {
    throw Error(ErrorCode::kPermissionDenied,
                fmt::format("table {} has triggers, rules or cascades that would repeat the "
                            "source's work, and role {} may not turn them off",
                            ToString(table.name), connection.User()),
                ReplicaRoleGrant(connection));
  }
  table.partitioned = row.Flag("partitioned");
  table.has_live_triggers = row.Flag("triggers");
  table.has_live_foreign_keys = row.Flag("foreign_keys");
  table.has_other_unique_rules = row.Flag("other_unique");
  table.has_value_rules = row.Flag("value_rules");
  table.missing_grants = MissingGrants(connection, row, table.name);
  return row.Id("id");
}

void DescribeColumns(Connection& connection, Oid id, PostgresTable& table) {
  const std::string_view deterministic =
      connection.Version() >= 120000
          ? "NOT EXISTS (SELECT FROM pg_collation WHERE oid = a.attcollation "
            "AND NOT collisdeterministic)"
          : "true";
  const Result result =
      QueryCatalog(connection,
                   fmt::format(R"(
        SELECT a.attname, a.attnotnull, {} AS generated, a.attidentity = 'a' AS always_identity,
          base.*, a.atttypid <> base_id AS is_domain, {} AS deterministic,
          format_type(base_id, -1) AS unbounded, format_type(base_id, base_modifier) AS bounded,
          (SELECT typtype = 'e' FROM pg_type WHERE oid = base_id) AS is_enum,
          (SELECT format('OPERATOR(%s.%s)', o.oprnamespace::regnamespace, o.oprname)
           FROM pg_index i, generate_series(0, i.indnkeyatts - 1) k, pg_opclass s, pg_amop m,
                pg_am, pg_operator o
           WHERE i.indrelid = a.attrelid AND i.indkey[k] = a.attnum AND s.oid = i.indclass[k]
             AND m.amopfamily = s.opcfamily AND pg_am.oid = m.amopmethod AND amname = 'btree'
             AND m.amopstrategy = 3 AND m.amoplefttype = s.opcintype
             AND m.amoprighttype = s.opcintype AND o.oid = m.amopopr
           ORDER BY i.indisunique DESC LIMIT 1) AS equality
        FROM pg_attribute a {}
        WHERE a.attrelid = $1 AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum)",
                               IsGeneratedSql(connection.Version()), deterministic, kJoinBaseType),
                   {std::to_string(id)});
  for (const ResultRow& row : result.Rows()) {
    const bool one_text = row.Flag("is_enum") || HasOneTextPerValue(row);
    table.columns.push_back({.name = row.Text("attname"),
                             .type = ReadColumnType(row),
                             .nullable = !row.Flag("attnotnull"),
                             .generated = row.Flag("generated"),
                             .compares_exactly = one_text && row.Flag("deterministic"),
                             .updatable = !row.Flag("always_identity")});
    table.column_sql.push_back({.name = Identifier(row.Text("attname")),
                                .unbounded_type = row.Text("unbounded"),
                                .bounded_type = row.Text("bounded"),
                                .is_domain = row.Flag("is_domain"),
                                .indexed_equality = row.Text("equality"),
                                .always_identity = row.Flag("always_identity")});
  }
}

void DescribeUniqueKeys(Connection& connection, Oid id, PostgresTable& table) {
  const Result result = QueryCatalog(connection, R"(
    SELECT i.indexrelid, a.attname
    FROM pg_index i, generate_series(0, i.indnkeyatts - 1) k, pg_attribute a
    WHERE i.indrelid = $1 AND i.indisunique AND i.indisvalid AND i.indimmediate
      AND i.indpred IS NULL AND i.indexprs IS NULL
      AND a.attrelid = i.indrelid AND a.attnum = i.indkey[k]
    ORDER BY i.indisprimary DESC, i.indexrelid, k)",
                                     {std::to_string(id)});
  Oid index = 0;
  for (const ResultRow& row : result.Rows()) {
    if (std::exchange(index, row.Id("indexrelid")) != row.Id("indexrelid")) {
      table.unique_keys.emplace_back();
    }
    const auto column = std::ranges::find(table.columns, row.Text("attname"), &TargetColumn::name);
    if (column == table.columns.end()) {
      throw Error(ErrorCode::kUnavailable,
                  fmt::format("table {} is being altered", ToString(table.name)));
    }
    table.unique_keys.back().push_back(column - table.columns.begin());
  }
}

}  // namespace

std::shared_ptr<const PostgresTable> DescribeTargetTable(Connection& connection,
                                                         const TableName& name, bool replica_role) {
  auto table = std::make_shared<PostgresTable>();
  table->name = name;
  const Oid id = DescribeBehaviour(connection, replica_role, *table);
  DescribeColumns(connection, id, *table);
  DescribeUniqueKeys(connection, id, *table);
  return table;
}

std::vector<ListedTable> ListTargetTables(Connection& connection) {
  const Result result =
      QueryCatalog(connection, fmt::format(R"(SELECT n.nspname, c.relname FROM pg_class c
                                 JOIN pg_namespace n ON n.oid = c.relnamespace WHERE {})",
                                           IsUserTableSql()));
  std::vector<ListedTable> tables;
  for (const ResultRow& row : result.Rows()) {
    tables.push_back(ListedAs({row.Text("nspname"), row.Text("relname")}));
  }
  return tables;
}

bool IsTableCaptured(Connection& connection, const TableName& table) {
  return !QueryCatalog(connection,
                       fmt::format(R"({}
    SELECT FROM tree JOIN pg_class c ON c.oid = tree.id
    WHERE {} AND EXISTS (SELECT FROM pg_replication_slots WHERE database = current_database()))",
                                   kWithTree, IsPublishedSql()),
                       {table.schema, table.name})
              .Empty();
}

std::optional<TableName> FindPartition(Connection& connection, const TableName& table,
                                       const std::string& name, const std::string& bounds) {
  const Result result = QueryCatalog(connection,
                                     fmt::format(R"({}
    SELECT n.nspname, c.relname
    FROM tree JOIN pg_class c ON c.oid = tree.id JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE NOT is_root AND {} = $4
       OR NOT is_root AND c.relname = $3 AND $4 = '')",
                                                 kWithTree, kPartitionBoundsSql),
                                     {table.schema, table.name, name, bounds});
  if (result.Empty()) {
    return std::nullopt;
  }
  return TableName{result.First().Text("nspname"), result.First().Text("relname")};
}

std::string ReplicaRoleGrant(const Connection& connection) {
  const std::string role = Identifier(connection.User());
  return connection.Version() >= 150000
             ? "GRANT SET ON PARAMETER session_replication_role TO " + role
             : fmt::format("ALTER ROLE {} SET session_replication_role = replica", role);
}

}  // namespace trailgate::postgres
