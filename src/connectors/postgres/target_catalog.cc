#include "connectors/postgres/target_catalog.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <utility>

#include "connectors/postgres/call_preparer.h"
#include "connectors/postgres/inner_types.h"
#include "connectors/postgres/names.h"
#include "connectors/postgres/row_encoding.h"
#include "connectors/postgres/table_directory.h"
#include "connectors/postgres/table_sql.h"
#include "connectors/postgres/type_check.h"
#include "connectors/postgres/types.h"
#include "connectors/postgres/user_log.h"
#include "connectors/sql/trigger_text.h"

namespace trailgate::postgres {
namespace {

// `tree` is the table of that name, with all its partitions.
std::string WithTreeSql(std::string_view schema = "$1", std::string_view name = "$2") {
  return fmt::format(R"(
    WITH RECURSIVE tree(id, is_root) AS (
      SELECT c.oid, true FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE n.nspname = {} AND c.relname = {}
      UNION ALL
      SELECT c.oid, false FROM tree JOIN pg_inherits h ON h.inhparent = tree.id
      JOIN pg_class c ON c.oid = h.inhrelid AND c.relispartition))",
                     schema, name);
}

// For the trigger `g` of the constraint `k`.
constexpr std::string_view kCascadesSql = R"(g.tgrelid = k.confrelid
  AND (k.confdeltype IN ('c', 'n', 'd') OR k.confupdtype IN ('c', 'n', 'd')))";

// $3 is the session's replication role.
std::string IsLiveTriggerSql() {
  return fmt::format("g.tgenabled IN ('A', $3) AND g.tgfoid NOT IN ({}) AND g.tgname <> '{}'",
                     UserFunctionsSql(), kBlockTrigger);
}

// With only pg_catalog on the path, no user's object can stand in for a built-in one, and
// format_type() qualifies the rest.
class CatalogPath {
 public:
  explicit CatalogPath(Connection& connection) : connection_(connection) {
    if (connection.InTransaction()) {
      former_ = connection
                    .Execute(R"(SELECT former,
                                  pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', false)
                                FROM pg_catalog.current_setting('search_path') AS former)")
                    .First()
                    .Text("former");
    }
  }

  // Outside a transaction, the path can share the query's round trip, and ends with it.
  Result Execute(const std::string& sql, const std::vector<std::string>& parameters) {
    return connection_.ExecuteOften(sql, parameters,
                                    former_ ? "" : "SET LOCAL search_path = pg_catalog, pg_temp;");
  }

  [[nodiscard]] Connection& Session() const { return connection_; }

  void Restore() {
    if (former_) {
      connection_.Execute("SELECT set_config('search_path', $1, false)", {*former_});
    }
  }

 private:
  Connection& connection_;
  std::optional<std::string> former_;
};

Result QueryCatalog(Connection& connection, const std::string& sql,
                    const std::vector<std::string>& parameters = {}) {
  CatalogPath path(connection);
  Result result = path.Execute(sql, parameters);
  path.Restore();
  return result;
}

// A table that is being described.
struct Wanted {
  std::shared_ptr<PostgresTable> table;
  Oid id = 0;
  // Why it cannot be a target.
  std::optional<Error> verdict;
};

// Asks `sql` about each table, which it knows as `wanted.id`. Each row has that `wanted_id`, and
// those of a table keep their order.
Result QueryEach(CatalogPath& catalog, const std::string& sql,
                 const std::map<Oid, PostgresTable*>& tables) {
  return catalog.Execute(fmt::format(R"(SELECT wanted.id AS wanted_id, found.*
                                        FROM unnest($1::oid[]) AS wanted(id), LATERAL ({}) found)",
                                     sql),
                         {ArrayOf(std::views::keys(tables))});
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

std::vector<TableName> ListAncestors(CatalogPath& catalog, Oid partition) {
  const Result result = catalog.Execute(R"(
    WITH RECURSIVE above(id) AS (
      SELECT inhparent FROM pg_inherits WHERE inhrelid = $1
      UNION ALL SELECT inhparent FROM above JOIN pg_inherits ON inhrelid = id)
    SELECT n.nspname, c.relname
    FROM above JOIN pg_class c ON c.oid = id JOIN pg_namespace n ON n.oid = c.relnamespace)",
                                        {std::to_string(partition)});
  std::vector<TableName> ancestors;
  for (const ResultRow& row : result.Rows()) {
    ancestors.push_back({row.Text("nspname"), row.Text("relname")});
  }
  return ancestors;
}

std::optional<Error> VerdictOn(const Connection& connection, const ResultRow& row,
                               const TableName& name) {
  if (row.Flag("repeats_source")) {
    return Error(ErrorCode::kPermissionDenied,
                 fmt::format("table {} has triggers, rules or cascades that would repeat the "
                             "source's work, and role {} may not turn them off",
                             ToString(name), connection.User()),
                 ReplicaRoleGrant(connection));
  }
  if (const std::string unlogged = row.Text("unlogged"); !unlogged.empty()) {
    return Error(
        ErrorCode::kNotSupported,
        fmt::format("table {} is unlogged, so a crash of the target would take rows from {} "
                    "that Replicat counts as applied",
                    unlogged, ToString(name)),
        fmt::format("ALTER TABLE {} SET LOGGED", unlogged));
  }
  return std::nullopt;
}

// A row for each table of the schemas $1 and the names $2 that exists, with its `place` in them.
std::string BehaviourSql(int server_version) {
  return fmt::format(R"(
      SELECT wanted.place, found.*
      FROM unnest($1::name[], $2::name[]) WITH ORDINALITY AS wanted(schema, name, place),
      LATERAL ({},
        live AS (
          SELECT g.tgenabled, g.tgisinternal, k.contype, {} AS cascades
          FROM tree JOIN pg_trigger g ON g.tgrelid = tree.id
          LEFT JOIN pg_constraint k ON k.oid = g.tgconstraint
          WHERE {}
          UNION ALL
          SELECT w.ev_enabled, false, NULL, false
          FROM tree JOIN pg_rewrite w ON w.ev_class = tree.id WHERE w.ev_enabled IN ('A', $3))
        SELECT c.oid AS id, c.relkind = 'p' AS partitioned, c.relispartition,
          (SELECT min(x.oid::regclass::text) FROM tree JOIN pg_class x ON x.oid = tree.id
           WHERE x.relpersistence = 'u' AND x.relkind = 'r') AS unlogged,
          EXISTS (SELECT FROM live WHERE cascades OR NOT tgisinternal) AS triggers,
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
        FROM tree JOIN pg_class c ON c.oid = tree.id WHERE is_root) found)",
                     WithTreeSql("wanted.schema", "wanted.name"), kCascadesSql, IsLiveTriggerSql(),
                     IsGeneratedSql(server_version));
}

void DescribeBehaviour(CatalogPath& catalog, bool replica_role, std::span<Wanted> tables) {
  const Connection& connection = catalog.Session();
  std::vector<std::string> schemas;
  std::vector<std::string> names;
  for (const Wanted& wanted : tables) {
    schemas.push_back(wanted.table->name.schema);
    names.push_back(wanted.table->name.name);
  }
  const Result result =
      catalog.Execute(BehaviourSql(connection.Version()),
                      {TextArrayOf(schemas), TextArrayOf(names), replica_role ? "R" : "O"});
  for (const ResultRow& row : result.Rows()) {
    Wanted& wanted = tables[row.Integer("place") - 1];
    PostgresTable& table = *wanted.table;
    wanted.id = row.Id("id");
    wanted.verdict = VerdictOn(connection, row, table.name);
    if (row.Flag("relispartition")) {
      table.ancestors = ListAncestors(catalog, wanted.id);
    }
    table.partitioned = row.Flag("partitioned");
    table.has_live_triggers = row.Flag("triggers");
    table.has_live_foreign_keys = row.Flag("foreign_keys");
    table.has_other_unique_rules = row.Flag("other_unique");
    table.has_value_rules = row.Flag("value_rules");
    table.missing_grants = MissingGrants(connection, row, table.name);
  }
}

void DescribeColumns(CatalogPath& catalog, const std::map<Oid, PostgresTable*>& tables) {
  const Connection& connection = catalog.Session();
  const std::string_view deterministic =
      connection.Version() >= 120000
          ? "NOT EXISTS (SELECT FROM pg_collation WHERE oid = a.attcollation "
            "AND NOT collisdeterministic)"
          : "true";
  // Under a NOT NULL that is NOT VALID, older rows may still hold NULL.
  const std::string_view proven =
      connection.Version() >= 180000
          ? "NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = a.attrelid AND contype = 'n' "
            "AND conkey[1] = a.attnum AND NOT convalidated)"
          : "true";
  const std::string sql = fmt::format(R"(
        SELECT a.attname, a.attnotnull AND {} AS attnotnull, {} AS generated,
          a.attidentity = 'a' AS always_identity,
          base.*, a.atttypid <> base_id AS is_domain, {} AS deterministic,
          {} OVER () AS digest,
          format_type(base_id, -1) AS unbounded, format_type(base_id, base_modifier) AS bounded,
          (SELECT typtype = 'e' FROM pg_type WHERE oid = base_id) AS is_enum,
          (SELECT typname = 'citext' FROM pg_type WHERE oid = base_id) AS is_citext,
          EXISTS (SELECT FROM pg_index i WHERE i.indrelid = a.attrelid AND i.indkey[0] = a.attnum
                  AND i.indisvalid AND i.indpred IS NULL) AS leads_index,
          (SELECT format('OPERATOR(%s.%s)', o.oprnamespace::regnamespace, o.oprname)
           FROM pg_index i, generate_series(0, i.indnkeyatts - 1) k, pg_opclass s, pg_amop m,
                pg_am, pg_operator o
           WHERE i.indrelid = a.attrelid AND i.indkey[k] = a.attnum AND s.oid = i.indclass[k]
             AND m.amopfamily = s.opcfamily AND pg_am.oid = m.amopmethod AND amname = 'btree'
             AND m.amopstrategy = 3 AND m.amoplefttype = s.opcintype
             AND m.amoprighttype = s.opcintype AND o.oid = m.amopopr
           ORDER BY i.indisunique DESC LIMIT 1) AS equality
        FROM pg_attribute a {}
        WHERE a.attrelid = wanted.id AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum)",
                                      proven, IsGeneratedSql(connection.Version()), deterministic,
                                      kTypesDigestSql, kJoinBaseType);
  const Result result = QueryEach(catalog, sql, tables);
  for (const ResultRow& row : result.Rows()) {
    PostgresTable& table = *tables.at(row.Id("wanted_id"));
    table.types_digest = row.Text("digest");
    // Each partition may have an index of its own.
    if (row.Flag("leads_index") || table.partitioned) {
      table.leading_columns.insert(table.columns.size());
    }
    const bool one_text = row.Flag("is_enum") || HasOneTextPerValue(row);
    table.columns.push_back({.name = row.Text("attname"),
                             .type = ReadColumnType(row, catalog.Session()),
                             .nullable = !row.Flag("attnotnull"),
                             .generated = row.Flag("generated"),
                             .compares_exactly = one_text && row.Flag("deterministic"),
                             .updatable = !row.Flag("always_identity"),
                             .ascii_is_plain = row.Flag("is_citext") && row.Flag("deterministic")});
    table.column_sql.push_back({.name = Identifier(row.Text("attname")),
                                .unbounded_type = row.Text("unbounded"),
                                .bounded_type = row.Text("bounded"),
                                .type_id = row.Id("base_id"),
                                .is_domain = row.Flag("is_domain"),
                                .indexed_equality = row.Text("equality"),
                                .always_identity = row.Flag("always_identity")});
  }
}

std::size_t IndexOfColumn(const PostgresTable& table, const std::string& name) {
  const auto column = std::ranges::find(table.columns, name, &TargetColumn::name);
  if (column == table.columns.end()) {
    throw Error(ErrorCode::kUnavailable,
                fmt::format("table {} is being altered", ToString(table.name)));
  }
  return static_cast<std::size_t>(column - table.columns.begin());
}

void DescribeUniqueKeys(CatalogPath& catalog, const std::map<Oid, PostgresTable*>& tables) {
  const Result result = QueryEach(catalog, R"(
    SELECT i.indexrelid, a.attname
    FROM pg_index i, generate_series(0, i.indnkeyatts - 1) k, pg_attribute a
    WHERE i.indrelid = wanted.id AND i.indisunique AND i.indisvalid AND i.indimmediate
      AND i.indpred IS NULL AND i.indexprs IS NULL
      AND a.attrelid = i.indrelid AND a.attnum = i.indkey[k]
    ORDER BY i.indisprimary DESC, i.indexrelid, k)",
                                  tables);
  Oid index = 0;
  for (const ResultRow& row : result.Rows()) {
    PostgresTable& table = *tables.at(row.Id("wanted_id"));
    if (std::exchange(index, row.Id("indexrelid")) != row.Id("indexrelid")) {
      table.unique_keys.emplace_back();
    }
    table.unique_keys.back().push_back(IndexOfColumn(table, row.Text("attname")));
  }
}

// Rules, conditions and functions in other languages have no text that could vouch for them. Nor
// has a body in which a user's own function or operator might stand in for a built-in one.
bool TriggersKeepToTheirRow(CatalogPath& catalog, bool replica_role, const PostgresTable& table) {
  const Result result =
      catalog.Execute(fmt::format(R"({},
        own AS (
          SELECT f.oid, f.proname::text FROM pg_proc f JOIN pg_language l ON l.oid = f.prolang
          WHERE f.oid >= 16384 AND l.lanname NOT IN ('c', 'internal'))
        SELECT CASE WHEN l.lanname = 'plpgsql' AND g.tgqual IS NULL
            AND NOT EXISTS (SELECT FROM own WHERE strpos(lower(p.prosrc), proname) > 0
                              AND proname = ANY (regexp_split_to_array(lower(p.prosrc), '\W+')))
            AND NOT EXISTS (SELECT FROM own JOIN pg_operator o ON o.oprcode = own.oid)
          THEN p.prosrc ELSE '' END AS body
        FROM tree JOIN pg_trigger g ON g.tgrelid = tree.id JOIN pg_proc p ON p.oid = g.tgfoid
        JOIN pg_language l ON l.oid = p.prolang LEFT JOIN pg_constraint k ON k.oid = g.tgconstraint
        WHERE {} AND (NOT g.tgisinternal OR {})
        UNION ALL
        SELECT '' FROM tree JOIN pg_rewrite w ON w.ev_class = tree.id WHERE w.ev_enabled IN ('A', $3))",
                                  WithTreeSql(), IsLiveTriggerSql(), kCascadesSql),
                      {table.name.schema, table.name.name, replica_role ? "R" : "O"});
  return std::ranges::all_of(result.Rows(), [&](const ResultRow& row) {
    return sql::KeepsToItsRow(row.Text("body"), kDialect, table);
  });
}

void DescribeReferences(CatalogPath& catalog, Oid id, PostgresTable& table) {
  const Result result = catalog.Execute(R"(
    SELECT k.oid AS id, n.nspname, c.relname, own.attname AS own, other.attname AS other
    FROM pg_constraint k JOIN pg_class c ON c.oid = k.confrelid
    JOIN pg_namespace n ON n.oid = c.relnamespace, unnest(k.conkey, k.confkey) AS pair(own, other),
      pg_attribute own, pg_attribute other
    WHERE k.conrelid = $1 AND k.contype = 'f' AND (own.attrelid, own.attnum) = (k.conrelid, pair.own)
      AND (other.attrelid, other.attnum) = (k.confrelid, pair.other)
    ORDER BY k.oid)",
                                        {std::to_string(id)});
  Oid key = 0;
  for (const ResultRow& row : result.Rows()) {
    if (std::exchange(key, row.Id("id")) != row.Id("id")) {
      table.references.push_back({.parent = {row.Text("nspname"), row.Text("relname")}});
    }
    table.references.back().columns.push_back(IndexOfColumn(table, row.Text("own")));
    table.references.back().parent_columns.push_back(row.Text("other"));
  }
}

// What only some tables have.
void DescribeDetails(CatalogPath& catalog, bool replica_role, Oid id, PostgresTable& table) {
  if (std::ranges::any_of(table.columns, [](const TargetColumn& column) {
        return column.type.logical == LogicalType::kOther;
      })) {
    AddInnerTypes(catalog.Execute(InnerTypesSql(catalog.Session().Version()), {std::to_string(id)}),
                  table.columns);
  }
  if (table.has_live_foreign_keys) {
    DescribeReferences(catalog, id, table);
  }
  table.triggers_keep_to_their_row =
      table.has_live_triggers && TriggersKeepToTheirRow(catalog, replica_role, table);
}

// The names are distinct, and there is at least one.
std::vector<Wanted> DescribeAll(Connection& connection, std::span<const TableName> names,
                                bool replica_role) {
  std::vector<Wanted> tables;
  for (const TableName& name : names) {
    tables.push_back({std::make_shared<PostgresTable>()});
    tables.back().table->name = name;
  }
  CatalogPath catalog(connection);
  DescribeBehaviour(catalog, replica_role, tables);
  std::map<Oid, PostgresTable*> fit;
  for (Wanted& wanted : tables) {
    if (wanted.id == 0) {
      wanted.verdict.emplace(
          ErrorCode::kNotFound,
          fmt::format("the target has no table {}", ToString(wanted.table->name)), "create it");
    } else if (!wanted.verdict) {
      fit.emplace(wanted.id, wanted.table.get());
    }
  }
  DescribeColumns(catalog, fit);
  DescribeUniqueKeys(catalog, fit);
  for (const auto& [id, table] : fit) {
    DescribeDetails(catalog, replica_role, id, *table);
  }
  catalog.Restore();
  return tables;
}

}  // namespace

std::shared_ptr<const PostgresTable> DescribeTargetTable(Connection& connection,
                                                         const TableName& name, bool replica_role) {
  const Wanted wanted = DescribeAll(connection, {&name, 1}, replica_role).front();
  if (wanted.verdict) {
    throw Error(*wanted.verdict);
  }
  return wanted.table;
}

std::vector<std::shared_ptr<const TargetTable>> DescribeTargetTables(
    Connection& connection, std::span<const TableName> names, bool replica_role) {
  std::vector<std::shared_ptr<const TargetTable>> tables;
  for (const Wanted& wanted : DescribeAll(connection, names, replica_role)) {
    if (!wanted.verdict) {
      tables.push_back(wanted.table);
    }
  }
  return tables;
}

std::vector<ListedTable> ListTargetTables(Connection& connection) {
  const Result result = QueryCatalog(connection, fmt::format(R"(
    SELECT n.nspname, c.relname, pn.nspname AS parent_schema, p.relname AS parent_name
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    LEFT JOIN pg_inherits h ON c.relispartition AND h.inhrelid = c.oid
    LEFT JOIN pg_class p ON p.oid = h.inhparent
    LEFT JOIN pg_namespace pn ON pn.oid = p.relnamespace WHERE {})",
                                                             IsUserTableSql()));
  std::vector<ListedTable> tables;
  for (const ResultRow& row : result.Rows()) {
    tables.push_back(ListedAs({row.Text("nspname"), row.Text("relname")}));
    tables.back().parent = {row.Text("parent_schema"), row.Text("parent_name")};
  }
  return tables;
}

bool IsTableCaptured(Connection& connection, const TableName& table) {
  return !QueryCatalog(connection,
                       fmt::format(R"({}
    SELECT FROM tree JOIN pg_class c ON c.oid = tree.id
    WHERE {} AND EXISTS (SELECT FROM pg_replication_slots WHERE database = current_database()))",
                                   WithTreeSql(), IsPublishedSql()),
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
                                                 WithTreeSql(), kPartitionBoundsSql),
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
