#include "connectors/mysql/target/checkpoint_store.h"

#include <fmt/core.h>

#include "connectors/mysql/catalog.h"
#include "connectors/mysql/ddl/journal.h"
#include "connectors/mysql/target/conflict_store.h"
#include "connectors/mysql/target/load_store.h"
#include "connectors/mysql/target/mark_writer.h"
#include "connectors/mysql/target/path_store.h"
#include "connectors/sql/checkpoint_table.h"

namespace trailgate::mysql {
namespace {

constexpr std::string_view kCheckpointColumns = R"(
  group_name varchar(255) NOT NULL,
  group_key varchar(255) NOT NULL,
  trail_id varchar(255) NOT NULL DEFAULT '',
  seqno bigint NOT NULL DEFAULT 0,
  rba bigint NOT NULL DEFAULT 0,
  changes_applied bigint NOT NULL DEFAULT 0,
  log_csn bigint unsigned NOT NULL DEFAULT 0,
  audit_ts datetime(6) NOT NULL DEFAULT '1970-01-01',
  last_update_ts datetime(6) NOT NULL DEFAULT CURRENT_TIMESTAMP(6),
  version int NOT NULL,
  PRIMARY KEY (group_name, group_key))";

bool CheckpointTableExists(const OwnTable& table) {
  const std::optional<bool> is_ours = table.IsOurs();
  if (is_ours && !*is_ours) {
    throw sql::NotACheckpointTable(table.Name());
  }
  return is_ours.has_value();
}

}  // namespace

TableName CheckpointStore::CreateTable(const std::optional<TablePattern>& name) const {
  const OwnTable table = Named(name);
  if (!CheckpointTableExists(table)) {
    table.Create(kCheckpointColumns);
  }
  return table.Name();
}

std::optional<CheckpointTable> CheckpointStore::Describe(
    const std::optional<TablePattern>& name) const {
  const OwnTable table = Named(name);
  if (!CheckpointTableExists(table)) {
    return std::nullopt;
  }
  CheckpointTable found{table.Name()};
  const Result result = table.Run(fmt::format("SELECT group_name FROM {} ORDER BY 1", table.Sql()));
  for (const ResultRow& row : result.Rows()) {
    found.groups.push_back(row.Text("group_name"));
  }
  return found;
}

void CheckpointStore::DropTable(const TablePattern& name) const {
  const OwnTable table = Named(name);
  if (!CheckpointTableExists(table)) {
    throw Error(ErrorCode::kNotFound, fmt::format("there is no table {}", ToString(table.Name())),
                "check the name, and the database of the last DBLOGIN", name.where);
  }
  if (table.HasRows()) {
    throw sql::CheckpointTableInUse(table.Name());
  }
  LoadStore(connection_, table.Name()).DropIfEmpty();
  DdlJournal(connection_, table.Name()).DropIfEmpty();
  ConflictStore(connection_, table.Name()).DropIfEmpty();
  PathStore(connection_, table.Name()).DropIfEmpty();
  DropUnprovenMarks(connection_, table.Name());
  table.Drop();
}

void CheckpointStore::Create(const CheckpointKey& key) const {
  const OwnTable table = Stored(key.table);
  table.Run(fmt::format(
      "INSERT INTO {} (group_name, group_key, version) VALUES ({}, {}, {}) "
      "ON DUPLICATE KEY UPDATE version = version",
      table.Sql(), Literal(key.group_name), Literal(key.group_id), sql::kCheckpointVersion));
}

void CheckpointStore::Delete(const CheckpointKey& key) const {
  if (const OwnTable table = Stored(key.table); CheckpointTableExists(table)) {
    table.DeleteRows(key);
  }
  LoadStore(connection_, key.table).Delete(key);
  PathStore(connection_, key.table).DeleteAllOf(key);
  DdlJournal(connection_, key.table).Forget(key, DdlJournal::kAll);
}

std::optional<Checkpoint> CheckpointStore::Load(const CheckpointKey& key) const {
  const OwnTable table = Stored(key.table);
  if (!CheckpointTableExists(table)) {
    return std::nullopt;
  }
  // COMMIT is sent only after Move() has locked the row, so this waits for any that is under way.
  const Result result = table.Run(fmt::format(
      "SELECT *, TIMESTAMPDIFF(MICROSECOND, '1970-01-01', audit_ts) AS microseconds {} FOR UPDATE",
      table.FromRowsSql(key)));
  if (result.Empty()) {
    return std::nullopt;
  }
  return sql::ReadCheckpoint(key, result.First());
}

void CheckpointStore::Move(const CheckpointKey& key, const Checkpoint& expected,
                           const Checkpoint& next) const {
  if (Stored(key.table).Run(MoveSql(key, expected, next)).RowsAffected() != 1) {
    throw sql::CheckpointMoved(key);
  }
  AfterMove(key, expected, next);
}

std::string CheckpointStore::MoveSql(const CheckpointKey& key, const Checkpoint& expected,
                                     const Checkpoint& next) const {
  return fmt::format(
      R"(UPDATE {} SET trail_id = {}, seqno = {}, rba = {}, changes_applied = {}, log_csn = {},
           audit_ts = TIMESTAMP '1970-01-01 00:00:00' + INTERVAL {} MICROSECOND,
           last_update_ts = NOW(6)
         WHERE {} AND seqno = {} AND rba = {} AND changes_applied = {})",
      Stored(key.table).Sql(), Literal(next.trail_id), next.position.sequence, next.position.offset,
      next.changes_applied, next.csn, next.commit_time.time_since_epoch().count(), IsGroupSql(key),
      expected.position.sequence, expected.position.offset, expected.changes_applied);
}

void CheckpointStore::AfterMove(const CheckpointKey& key, const Checkpoint& expected,
                                const Checkpoint& next) const {
  // Earlier places are about to come again. What the checkpoint has not passed must still be known.
  if (!expected.trail_id.empty() && next.trail_id != expected.trail_id) {
    DdlJournal(connection_, key.table).Forget(key, DdlJournal::kAll);
  } else if (next.position < expected.position || next.csn < expected.csn) {
    DdlJournal(connection_, key.table).Forget(key, expected.csn);
  }
}

OwnTable CheckpointStore::Stored(const TableName& name) const {
  return {connection_, name, "('group_key', 'trail_id', 'rba')"};
}

OwnTable CheckpointStore::Named(const std::optional<TablePattern>& name) const {
  const TablePattern usual{.schema = {connection_.Database().empty() ? "trailgate" : ""},
                           .table = {"trailgate_checkpoint"}};
  TablePattern wanted = name.value_or(usual);
  wanted.table.text = Folded(wanted.table);
  return Stored(StoredName(connection_, wanted));
}

}  // namespace trailgate::mysql
