#include "connectors/postgres/checkpoint_store.h"

#include <fmt/core.h>

#include "base/text.h"
#include "connectors/postgres/conflict_store.h"
#include "connectors/postgres/load_store.h"
#include "connectors/postgres/names.h"
#include "connectors/postgres/path_store.h"
#include "connectors/postgres/schema/catalog_queries.h"
#include "connectors/sql/checkpoint_table.h"

namespace trailgate::postgres {
namespace {

constexpr std::string_view kOwnRow = "group_name = $1 AND group_key = $2";

}  // namespace

TableName CheckpointStore::CreateTable(const std::optional<TablePattern>& name) {
  connection_.Execute(fmt::format("BEGIN; {}", kTakeTurnsSql));
  TableName table = name ? StoredName(*name) : DefaultName();
  if (Exists(table)) {
    connection_.Execute("COMMIT");
    return table;
  }
  const bool has_schema = HasSchema(connection_, table.schema);
  const Result result = connection_.Try(fmt::format(
      R"({}
         CREATE TABLE {} (
           group_name text NOT NULL,
           group_key text NOT NULL,
           trail_id text NOT NULL DEFAULT '',
           seqno bigint NOT NULL DEFAULT 0,
           rba bigint NOT NULL DEFAULT 0,
           changes_applied bigint NOT NULL DEFAULT 0,
           log_csn numeric(20) NOT NULL DEFAULT 0,
           audit_ts timestamptz NOT NULL DEFAULT 'epoch',
           last_update_ts timestamptz NOT NULL DEFAULT now(),
           version integer NOT NULL,
           PRIMARY KEY (group_name, group_key));
         COMMENT ON TABLE {} IS {})",
      has_schema ? "" : fmt::format("CREATE SCHEMA {};", Identifier(table.schema)),
      Identifier(table), Identifier(table), Literal(kCheckpointComment)));
  connection_.Execute("COMMIT");
  if (result.SqlState() == sql_state::kInsufficientPrivilege) {
    const std::string place = has_schema ? "SCHEMA " + Identifier(table.schema)
                                         : "DATABASE " + Identifier(connection_.Database());
    throw Error(ErrorCode::kPermissionDenied,
                fmt::format("role {} may not create the checkpoint table {}", connection_.User(),
                            ToString(table)),
                fmt::format("GRANT CREATE ON {} TO {}; or name another with CHECKPOINTTABLE", place,
                            Identifier(connection_.User())));
  }
  if (result.Failed()) {
    throw result.ToError();
  }
  return table;
}

std::optional<CheckpointTable> CheckpointStore::Describe(const std::optional<TablePattern>& name) {
  CheckpointTable table{name ? StoredName(*name) : DefaultName()};
  if (!Exists(table.name)) {
    return std::nullopt;
  }
  const Result result = Run(table.name, "SELECT group_name FROM {} ORDER BY 1", {});
  for (const ResultRow& row : result.Rows()) {
    table.groups.push_back(row.Text("group_name"));
  }
  return table;
}

void CheckpointStore::DropTable(const TablePattern& name) {
  const TableName table = StoredName(name);
  if (!Exists(table)) {
    throw Error(ErrorCode::kNotFound, fmt::format("there is no table {}", ToString(table)),
                "check the name, and the database of the last DBLOGIN", name.where);
  }
  if (!Run(table, "SELECT FROM {} LIMIT 1", {}).Empty()) {
    throw sql::CheckpointTableInUse(table);
  }
  LoadStore(connection_, table).DropIfEmpty();
  PathStore(connection_, table).DropIfEmpty();
  ConflictTableBeside(connection_, table).DropIfEmpty();
  Run(table, "DROP TABLE {}", {});
}

void CheckpointStore::Create(const CheckpointKey& key) {
  Run(key.table,
      "INSERT INTO {} (group_name, group_key, version) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
      {key.group_name, key.group_id, std::to_string(sql::kCheckpointVersion)});
}

void CheckpointStore::Delete(const CheckpointKey& key) {
  if (Exists(key.table)) {
    Run(key.table, fmt::format("DELETE FROM {{}} WHERE {}", kOwnRow),
        {key.group_name, key.group_id});
  }
  LoadStore(connection_, key.table).Delete(key);
  PathStore(connection_, key.table).DeleteAllOf(key);
}

std::optional<Checkpoint> CheckpointStore::Load(const CheckpointKey& key) {
  if (!Exists(key.table)) {
    return std::nullopt;
  }
  // COMMIT is sent only after Move() has locked the row, so this waits for any that is under way.
  const Result result =
      Run(key.table,
          fmt::format(R"(SELECT *, (EXTRACT(epoch FROM audit_ts) * 1000000)::bigint AS microseconds
                     FROM {{}} WHERE {} FOR UPDATE)",
                      kOwnRow),
          {key.group_name, key.group_id});
  if (result.Empty()) {
    return std::nullopt;
  }
  return sql::ReadCheckpoint(key, result.First());
}

void CheckpointStore::Move(const CheckpointKey& key, const Checkpoint& expected,
                           const Checkpoint& next) {
  CheckMoved(key, connection_.Try(MoveSql(key, expected, next)));
}

std::string CheckpointStore::MoveSql(const CheckpointKey& key, const Checkpoint& expected,
                                     const Checkpoint& next) {
  return fmt::format(
      R"(UPDATE {} SET trail_id = {}, seqno = {}, rba = {}, changes_applied = {}, log_csn = {},
           audit_ts = timestamptz 'epoch' + ({})::bigint * interval '1 microsecond',
           last_update_ts = now()
         WHERE group_name = {} AND group_key = {}
           AND seqno = {} AND rba = {} AND changes_applied = {})",
      Identifier(key.table), Literal(next.trail_id), next.position.sequence, next.position.offset,
      next.changes_applied, next.csn, next.commit_time.time_since_epoch().count(),
      Literal(key.group_name), Literal(key.group_id), expected.position.sequence,
      expected.position.offset, expected.changes_applied);
}

void CheckpointStore::CheckMoved(const CheckpointKey& key, const Result& result) const {
  ThrowIfFailed(key.table, result);
  if (result.RowsAffected() != 1) {
    throw sql::CheckpointMoved(key);
  }
}

TableName CheckpointStore::StoredName(const TablePattern& name) {
  return {name.schema.text.empty() ? "public" : Folded(name.schema), Folded(name.table)};
}

// Our own schema keeps it out of the application's sight; failing that, the role's usual one.
TableName CheckpointStore::DefaultName() {
  const Result result = connection_.Execute(
      R"(SELECT coalesce(
           (SELECT pg_catalog.pg_has_role(nspowner, 'USAGE')
                   OR pg_catalog.has_schema_privilege(oid, 'CREATE')
            FROM pg_catalog.pg_namespace WHERE nspname = $1),
           pg_catalog.has_database_privilege(pg_catalog.current_database(), 'CREATE')) AS ours,
         CASE WHEN pg_catalog.has_schema_privilege(current_schema, 'CREATE')
              THEN current_schema END AS usual)",
      {std::string(kSchema)});
  const ResultRow row = result.First();
  TableName ours{std::string(kSchema), "checkpoint"};
  if (row.Flag("ours") || row.Text("usual").empty()) {
    return ours;
  }
  return {row.Text("usual"), "trailgate_checkpoint"};
}

bool CheckpointStore::Exists(const TableName& table) {
  const std::optional<bool> is_ours =
      OwnTable(connection_, table, "('group_key', 'trail_id', 'rba')", "the checkpoints").IsOurs();
  if (is_ours == false) {
    throw sql::NotACheckpointTable(table);
  }
  return is_ours.has_value();
}

// `sql` has {} in place of the table.
Result CheckpointStore::Run(const TableName& table, const std::string& sql,
                            const std::vector<std::string>& parameters) {
  Result result = connection_.Try(fmt::format(fmt::runtime(sql), Identifier(table)), parameters);
  ThrowIfFailed(table, result);
  return result;
}

void CheckpointStore::ThrowIfFailed(const TableName& table, const Result& result) const {
  if (result.SqlState() == sql_state::kInsufficientPrivilege) {
    throw Error(
        ErrorCode::kPermissionDenied,
        fmt::format("cannot use the checkpoint table: {}", result.Message()),
        fmt::format("GRANT USAGE ON SCHEMA {0} TO {2}; "
                    "GRANT SELECT, INSERT, UPDATE, DELETE ON {1} TO {2}",
                    Identifier(table.schema), Identifier(table), Identifier(connection_.User())));
  }
  if (result.Failed()) {
    throw result.ToError();
  }
}

}  // namespace trailgate::postgres
