#include "connectors/mysql/target/own_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "connectors/mysql/catalog.h"
#include "connectors/mysql/grants.h"

namespace trailgate::mysql {

std::optional<bool> OwnTable::IsOurs() const {
  const Result result =
      connection_.Execute(fmt::format("SELECT COUNT(*) AS total, SUM(COLUMN_NAME IN {}) AS marks "
                                      "FROM information_schema.COLUMNS WHERE {}",
                                      marks_, IsTableSql(name_)));
  const ResultRow row = result.First();
  if (!row.Flag("total")) {
    return std::nullopt;
  }
  return row.Integer("marks") == std::ranges::count(marks_, ',') + 1;
}

bool OwnTable::Provide(std::string_view body) const {
  const std::optional<bool> is_ours = IsOurs();
  if (!is_ours) {
    Create(body);
  }
  return is_ours.value_or(true);
}

void OwnTable::Create(std::string_view body) const {
  if (!HasDatabase(connection_, name_.schema)) {
    Run("CREATE DATABASE IF NOT EXISTS " + Identifier(name_.schema));
  }
  Run(
      fmt::format("CREATE TABLE IF NOT EXISTS {} ({}) ENGINE = InnoDB ROW_FORMAT = DYNAMIC "
                  "CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = {}",
                  Sql(), body, Literal(kOwnTableComment)));
}

bool OwnTable::HasRows() const {
  return !Run(fmt::format("SELECT 1 FROM {} LIMIT 1", Sql())).Empty();
}

void OwnTable::Drop() const {
  Run("DROP TABLE " + Sql());
}

void OwnTable::DropIfEmpty() const {
  if (Exists() && !HasRows()) {
    Drop();
  }
}

void OwnTable::DeleteRows(const CheckpointKey& key) const {
  Run("DELETE " + FromRowsSql(key));
}

std::string OwnTable::FromRowsSql(const CheckpointKey& key) const {
  return fmt::format("FROM {} WHERE {}", Sql(), IsGroupSql(key));
}

Result OwnTable::Run(const std::string& sql) const {
  Result result = connection_.Try(sql);
  if (result.Why().IsDenial()) {
    throw Error(ErrorCode::kPermissionDenied,
                fmt::format("cannot use {}, in which Replicat keeps its place: {}", ToString(name_),
                            result.Why().Describe()),
                GrantSql(connection_, "CREATE, DROP, SELECT, INSERT, UPDATE, DELETE", Sql()) +
                    "; or name another with CHECKPOINTTABLE");
  }
  result.ThrowIfFailed();
  return result;
}

std::string IsGroupSql(const CheckpointKey& key) {
  return fmt::format("group_name = {} AND group_key = {}", Literal(key.group_name),
                     Literal(key.group_id));
}

}  // namespace trailgate::mysql
