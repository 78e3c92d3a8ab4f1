#include "connectors/postgres/publisher.h"

#include <fmt/core.h>

#include <algorithm>

#include "connectors/postgres/brief_lock.h"
#include "connectors/postgres/event_trigger.h"
#include "connectors/postgres/names.h"
#include "connectors/postgres/publications.h"
#include "connectors/postgres/raised_identities.h"
#include "connectors/postgres/table_sql.h"

namespace trailgate::postgres {
namespace {

void CheckPublishable(const SourceTable& table, bool whole_rows) {
  const std::string name = ToString(table.listed.name);
  if (table.unlogged) {
    throw Error(ErrorCode::kNotSupported,
                fmt::format("table {} is unlogged, so its changes cannot be captured", name),
                fmt::format("run ALTER TABLE {} SET LOGGED, or leave it out with TABLEEXCLUDE",
                            Identifier(table.listed.name)));
  }
  if (table.forbids_whole_rows && (whole_rows || !table.has_key_identity)) {
    throw Error(ErrorCode::kNotSupported,
                fmt::format("table {} has a virtual generated column, and logging its whole rows "
                            "would make PostgreSQL refuse its updates",
                            name),
                "give it a primary key and log only that, or make the column STORED");
  }
}

}  // namespace

Publisher::Publisher(Connection& connection, const TableDirectory& directory, Options options)
    : connection_(connection), directory_(directory), options_(options) {}

bool Publisher::HasPublishedAncestor(const SourceTable& table) const {
  const std::vector<const SourceTable*> lineage = directory_.Lineage(table);
  return std::any_of(lineage.begin() + 1, lineage.end(),
                     [](const SourceTable* ancestor) { return ancestor->published; });
}

bool Publisher::IsCaptured(const SourceTable& table) const {
  return (table.published || (table.born_as_partition && HasPublishedAncestor(table))) &&
         (table.has_key_identity || table.LogsWholeRows());
}

// A parent may stay unpublished for good, while its partitions are being logged.
bool Publisher::IsNew(const SourceTable& table) const {
  const auto is_published_part = [&](const auto& entry) {
    return entry.second.published &&
           std::ranges::count(directory_.Lineage(entry.second), table.id, &SourceTable::id) != 0;
  };
  return !table.published &&
         (!table.partitioned || std::ranges::none_of(directory_.Tables(), is_published_part));
}

bool Publisher::NeedsWholeRows(const SourceTable& table, const TableSelection::Entry& entry) {
  bool needed = entry.whole_rows ||
                (entry.whole_rows_if_new && !table.forbids_whole_rows && IsNew(table)) ||
                std::ranges::any_of(directory_.Lineage(table), &SourceTable::LogsWholeRows);
  if (entry.columns.empty()) {
    return needed;
  }
  const Result result = connection_.Execute(fmt::format(R"(SELECT a.attname, {} AS logged
         FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
         WHERE c.oid = $1 AND a.attnum > 0 AND NOT a.attisdropped)",
                                                        IsInKeyIdentitySql()),
                                            {std::to_string(table.id)});
  const std::vector<ResultRow> rows = result.Rows();
  std::vector<std::string> names;
  names.reserve(rows.size());
  for (const ResultRow& row : rows) {
    names.push_back(row.Text("attname"));
  }
  for (const Name& column : entry.columns) {
    const std::size_t index =
        RequireColumn(column, {names.begin(), names.end()}, table.listed.name, entry.pattern.where);
    needed = needed || !rows[index].Flag("logged");
  }
  return needed;
}

Publisher::Work Publisher::WorkFor(const SourceTable& table, bool whole_rows) const {
  bool set_whole_rows = whole_rows && !table.LogsWholeRows();
  bool add = !table.published;
  if (table.partitioned) {
    // A published parent takes in new partitions at once, and they inherit only a primary key.
    add = add && table.has_key_identity && table.identity == 'd' && connection_.Version() >= 130000;
  } else {
    CheckPublishable(table, whole_rows);
    set_whole_rows = (whole_rows || !table.has_key_identity) && !table.LogsWholeRows();
  }
  return {.set_whole_rows = set_whole_rows, .add = add};
}

void Publisher::Publish(const SourceTable& table, bool whole_rows) {
  const Work work = WorkFor(table, whole_rows);
  if (!work.set_whole_rows && !work.add) {
    return;
  }

  try {
    RetryWhileLocked(connection_, table, options_.patience,
                     [&] { Change(table, work.set_whole_rows, work.add); });
  } catch (const Error& error) {
    if (error.Code() == ErrorCode::kPermissionDenied) {
      throw NotAllowed(table, error);
    }
    throw;
  }
}

void Publisher::Change(const SourceTable& table, bool set_whole_rows, bool add) {
  CreateBookkeeping(connection_);
  const Result slots = connection_.Execute(
      "BEGIN; SELECT FROM pg_replication_slots WHERE database = current_database()");
  if (set_whole_rows) {
    connection_.Execute(LockSql(table.listed.name, "ACCESS EXCLUSIVE"));
    connection_.Execute(NoteIdentitySql(BookkeepingSchema(connection_), std::to_string(table.id)));
    connection_.Execute(
        fmt::format("ALTER TABLE {} REPLICA IDENTITY FULL", Identifier(table.listed.name)));
  } else {
    // An open writer's earlier rows would be missed. A slot made later waits for it anyway.
    const bool wait_for_writers = !slots.Empty() && !table.partitioned;
    connection_.Execute(
        LockSql(table.listed.name, wait_for_writers ? "SHARE" : "SHARE UPDATE EXCLUSIVE"));
  }
  if (add) {
    Add(table);
  }
  connection_.Execute("COMMIT");
}

void Publisher::Add(const SourceTable& table) {
  const Result state = connection_.Execute(
      fmt::format(R"(SELECT {} AS published, pg_relation_size(c.oid) > 0 AS has_rows,
                            pg_current_wal_insert_lsn() AS lsn
                     FROM pg_class c WHERE c.oid = $1)",
                  IsPublishedSql()),
      {std::to_string(table.id)});
  // The event trigger, or another Extract, may have been quicker.
  if (!state.First().Flag("published")) {
    connection_.Execute(fmt::format("ALTER PUBLICATION {} ADD TABLE ONLY {}", kPublication,
                                    Identifier(table.listed.name)));
  }
  const bool captured_from_birth = table.born_as_partition && HasPublishedAncestor(table);
  const bool has_rows = state.First().Flag("has_rows");
  SaveCaptureStart(
      connection_, table.id,
      {.root = directory_.Lineage(table).back()->listed.name,
       .lsn = captured_from_birth && has_rows ? 0 : ParseLsn(state.First().Text("lsn")),
       .had_rows = has_rows && !captured_from_birth,
       .acknowledged = options_.acknowledged});
}

void Publisher::Unpublish(const SourceTable& table) {
  connection_.Execute(fmt::format("ALTER PUBLICATION {} DROP TABLE ONLY {}", kPublication,
                                  Identifier(table.listed.name)));
}

Error Publisher::NotAllowed(const SourceTable& table, const Error& cause) {
  const std::string name = ToString(table.listed.name);
  return {
      ErrorCode::kPermissionDenied,
      fmt::format("role {} may not publish table {}: {}", connection_.User(), name, cause.Cause()),
      fmt::format("run ADD TRANDATA {} as a superuser, or as a role that owns both the table "
                  "and publication {} and has CREATE on the database",
                  name, kPublication)};
}

void CaptureFutureTables(Connection& connection, const TableSelection& selection) {
  CreateBookkeeping(connection);
  for (const TableSelection::Entry& entry : selection.entries) {
    if (HasWildcard(entry.pattern)) {
      PublishInserts(connection, entry.pattern.schema);
    }
    AddCaptureRule(connection, entry);
  }
}

}  // namespace trailgate::postgres
