#include "connectors/sqlite/checkpoint_store.h"

#include <absl/time/time.h>
#include <fmt/core.h>

#include "connectors/sql/checkpoint_table.h"
#include "connectors/sqlite/own_tables.h"

namespace trailgate::sqlite {
namespace {

constexpr std::string_view kDefaultTable = "trailgate_checkpoint";

// In UTC, as SQLite's date functions read it.
constexpr const char* kTimeFormat = "%Y-%m-%d %H:%M:%E6S";

std::string TimeToText(Timestamp time) {
  return absl::FormatTime(kTimeFormat, absl::FromUnixMicros(time.time_since_epoch().count()),
                          absl::UTCTimeZone());
}

Timestamp TimeFromText(const std::string& text) {
  absl::Time time;
  if (!absl::ParseTime(kTimeFormat, text, &time, nullptr)) {
    return {};
  }
  return Timestamp(std::chrono::microseconds(absl::ToUnixMicros(time)));
}

std::int64_t Signed(std::uint64_t number) {
  return static_cast<std::int64_t>(number);
}

}  // namespace

TableName CheckpointStore::CreateTable(const std::optional<TablePattern>& name) const {
  const std::string wanted = name ? name->table.text : std::string(kDefaultTable);
  if (std::optional<TableName> existing = FindTable(wanted)) {
    return *existing;
  }
  database_.Execute(fmt::format(R"(CREATE TABLE IF NOT EXISTS {} (
  group_name TEXT NOT NULL,
  group_key TEXT NOT NULL,
  trail_id TEXT NOT NULL,
  seqno INTEGER NOT NULL,
  rba INTEGER NOT NULL,
  changes_applied INTEGER NOT NULL DEFAULT 0,
  log_csn INTEGER NOT NULL,
  audit_ts TEXT,
  last_update_ts TEXT NOT NULL,
  version INTEGER NOT NULL,
  PRIMARY KEY (group_name, group_key)))",
                                QuotedName(wanted)));
  return {.name = wanted};
}

std::optional<CheckpointTable> CheckpointStore::Describe(
    const std::optional<TablePattern>& name) const {
  const std::optional<TableName> found =
      FindTable(name ? name->table.text : std::string(kDefaultTable));
  if (!found) {
    return std::nullopt;
  }
  CheckpointTable table{*found};
  Statement query(database_,
                  fmt::format("SELECT group_name FROM {} ORDER BY 1", QuotedName(found->name)));
  while (query.Next()) {
    table.groups.push_back(query.Text(0));
  }
  return table;
}

void CheckpointStore::DropTable(const TablePattern& name) const {
  // One transaction, so that no checkpoint arrives between the look and the drop.
  Transaction dropping(database_, Transaction::Mode::kWrite);
  const std::optional<TableName> table = FindTable(name.table.text);
  if (!table) {
    throw Error(
        ErrorCode::kNotFound,
        fmt::format("SQLite database {} has no table {}", database_.Path(), ToString(name.table)),
        "check the name", name.where);
  }
  if (database_.HasRows(table->name)) {
    throw sql::CheckpointTableInUse(*table);
  }
  LoadStore(database_, *table).DropIfEmpty();
  PathStore(database_, *table).DropIfEmpty();
  ConflictStore(database_, *table).DropIfEmpty();
  database_.Execute("DROP TABLE " + QuotedName(table->name));
  dropping.Commit();
}

void CheckpointStore::Create(const CheckpointKey& key) const {
  database_.Execute(
      fmt::format("INSERT INTO {} (group_name, group_key, trail_id, seqno, rba, log_csn, "
                  "last_update_ts, version) VALUES (?1, ?2, '', 0, 0, 0, ?3, ?4) "
                  "ON CONFLICT DO NOTHING",
                  QuotedName(key.table.name)),
      {key.group_name, key.group_id, TimeToText(Now()), sql::kCheckpointVersion});
}

void CheckpointStore::Delete(const CheckpointKey& key) const {
  if (FindTable(key.table.name)) {
    database_.Execute(fmt::format("DELETE FROM {} WHERE group_name = ?1 AND group_key = ?2",
                                  QuotedName(key.table.name)),
                      {key.group_name, key.group_id});
  }
  LoadStore(database_, key.table).Delete(key);
  PathStore(database_, key.table).DeleteAllOf(key);
}

std::optional<Checkpoint> CheckpointStore::Load(const CheckpointKey& key) const {
  if (!FindTable(key.table.name)) {
    return std::nullopt;
  }
  Statement query(
      database_,
      fmt::format("SELECT version, trail_id, seqno, rba, log_csn, audit_ts, changes_applied "
                  "FROM {} WHERE group_name = ?1 AND group_key = ?2",
                  QuotedName(key.table.name)),
      {key.group_name, key.group_id});
  if (!query.Next()) {
    return std::nullopt;
  }
  sql::CheckCheckpointVersion(key, query.Integer(0));
  return Checkpoint{.trail_id = query.Text(1),
                    .position = {static_cast<std::uint32_t>(query.Integer(2)),
                                 static_cast<std::uint64_t>(query.Integer(3))},
                    .csn = static_cast<Csn>(query.Integer(4)),
                    .commit_time = TimeFromText(query.Text(5)),
                    .changes_applied = static_cast<std::uint64_t>(query.Integer(6))};
}

void CheckpointStore::Advance(const CheckpointKey& key, const Checkpoint& expected,
                              const Checkpoint& next) const {
  const std::int64_t changed = database_.CountRows(
      fmt::format("UPDATE {} SET trail_id = ?, seqno = ?, rba = ?, log_csn = ?, audit_ts = ?, "
                  "last_update_ts = ?, changes_applied = ? WHERE group_name = ? AND group_key = ? "
                  "AND seqno = ? AND rba = ? AND changes_applied = ?",
                  QuotedName(key.table.name)),
      {next.trail_id, Signed(next.position.sequence), Signed(next.position.offset),
       Signed(next.csn), TimeToText(next.commit_time), TimeToText(Now()),
       Signed(next.changes_applied), key.group_name, key.group_id,
       Signed(expected.position.sequence), Signed(expected.position.offset),
       Signed(expected.changes_applied)});
  if (changed != 1) {
    throw sql::CheckpointMoved(key);
  }
}

std::optional<TableName> CheckpointStore::FindTable(const std::string& name) const {
  Statement query(database_,
                  "SELECT name FROM sqlite_schema "
                  "WHERE type IN ('table', 'view') AND name = ?1 COLLATE NOCASE",
                  {name});
  if (!query.Next()) {
    return std::nullopt;
  }
  TableName table{.name = query.Text(0)};
  if (!IsCheckpointTable(database_, table.name)) {
    throw sql::NotACheckpointTable(table);
  }
  return table;
}

bool IsCheckpointTable(const Database& database, const std::string& name) {
  return OwnTable(database, {.name = name}, "('group_name', 'group_key', 'trail_id', 'version')")
      .Exists();
}

}  // namespace trailgate::sqlite
