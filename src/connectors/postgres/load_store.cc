#include "connectors/postgres/load_store.h"

#include <fmt/format.h>

#include "connectors/postgres/names.h"
#include "connectors/sql/load_table.h"

namespace trailgate::postgres {

LoadStore::LoadStore(Connection& connection, TableName checkpoint_table)
    : connection_(connection),
      checkpoint_table_(std::move(checkpoint_table)),
      table_(sql::LoadTableOf(checkpoint_table_)) {}

std::vector<TableLoad> LoadStore::Read(const CheckpointKey& key) {
  if (!IsOurs().value_or(false)) {
    return {};
  }
  const Result result =
      Run(fmt::format("SELECT {} FROM {} WHERE group_name = $1 AND group_key = $2",
                      sql::LoadColumnsSql(), Identifier(table_)),
          {key.group_name, key.group_id});
  std::vector<sql::LoadRow> rows;
  for (const ResultRow& found : result.Rows()) {
    int column = 0;
    for (std::string& text : rows.emplace_back()) {
      text = found.At(column++).Text();
    }
  }
  return sql::FromLoadRows(key, rows);
}

void LoadStore::Write(const CheckpointKey& key, std::span<const TablePair> ended,
                      std::span<const TableLoad> loads) {
  if (!IsOurs().value_or(false)) {
    Create();
  }
  std::string excluded;
  for (const sql::LoadColumn& column : sql::kLoadColumns) {
    excluded.append(excluded.empty() ? "excluded." : ", excluded.").append(column.name);
  }
  std::string sql;
  for (const TablePair& pair : ended) {
    sql += fmt::format("DELETE FROM {} WHERE {};", Identifier(table_),
                       sql::IsLoadSql(sql::ToLoadRow(key, {pair}), Literal));
  }
  for (const TableLoad& load : loads) {
    sql::LoadRow row = sql::ToLoadRow(key, load);
    for (std::string& text : row) {
      text = Literal(text);
    }
    sql += fmt::format(
        "INSERT INTO {0} ({1}) VALUES ({2}) ON CONFLICT ({3}) DO UPDATE SET ({1}) = ({4});",
        Identifier(table_), sql::LoadColumnsSql(), fmt::join(row, ", "), sql::LoadKeySql(),
        excluded);
  }
  Run(sql);
}

void LoadStore::Delete(const CheckpointKey& key) {
  if (IsOurs().value_or(false)) {
    Run(fmt::format("DELETE FROM {} WHERE group_name = $1 AND group_key = $2", Identifier(table_)),
        {key.group_name, key.group_id});
  }
}

void LoadStore::DropIfEmpty() {
  if (IsOurs().value_or(false) &&
      Run(fmt::format("SELECT FROM {} LIMIT 1", Identifier(table_))).Empty()) {
    Run("DROP TABLE " + Identifier(table_));
  }
}

std::optional<bool> LoadStore::IsOurs() {
  const Result result =
      connection_.Execute(fmt::format(R"(SELECT count(a.attname) = {} AS is_ours
         FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
         LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attname IN {}
         WHERE n.nspname = $1 AND c.relname = $2 GROUP BY c.oid)",
                                      sql::kLoadTableMarkCount, sql::kLoadTableMarks),
                          {table_.schema, table_.name});
  return result.Empty() ? std::nullopt : std::optional(result.First().Flag("is_ours"));
}

void LoadStore::Create() {
  connection_.Execute(std::string(kTakeTurnsSql));
  if (const std::optional<bool> is_ours = IsOurs()) {
    if (!*is_ours) {
      throw sql::NotALoadTable(table_);
    }
    return;
  }
  // Other roles' Replicats may share the checkpoint table, and they read this one as they start.
  const Result grants = connection_.Execute(
      R"(SELECT pg_catalog.string_agg(pg_catalog.format('GRANT %s ON %s TO %s;', privilege_type,
           $2::text, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END), '') AS sql
         FROM pg_catalog.pg_class c,
              pg_catalog.aclexplode(coalesce(relacl, pg_catalog.acldefault('r', relowner)))
         WHERE c.oid = $1::regclass::oid AND privilege_type IN ('SELECT', 'INSERT', 'UPDATE', 'DELETE'))",
      {Identifier(checkpoint_table_), Identifier(table_)});
  Run(fmt::format("CREATE TABLE {0} ({1}); COMMENT ON TABLE {0} IS {2}; {3}", Identifier(table_),
                  sql::LoadTableBodySql("text", "bigint", "numeric(20)"),
                  Literal(kCheckpointComment), grants.First().Text("sql")));
}

Result LoadStore::Run(const std::string& sql, const std::vector<std::string>& parameters) {
  Result result = connection_.Try(sql, parameters);
  if (result.SqlState() == sql_state::kInsufficientPrivilege) {
    throw Error(
        ErrorCode::kPermissionDenied,
        fmt::format("cannot use {}, the record of loads: {}", ToString(table_), result.Message()),
        fmt::format("GRANT USAGE, CREATE ON SCHEMA {0} TO {2}; and, if the table exists, "
                    "GRANT SELECT, INSERT, UPDATE, DELETE ON {1} TO {2}",
                    Identifier(table_.schema), Identifier(table_), Identifier(connection_.User())));
  }
  if (result.Failed()) {
    throw result.ToError();
  }
  return result;
}

}  // namespace trailgate::postgres
