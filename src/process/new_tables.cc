#include "process/new_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "model/notice_record.h"
#include "process/output_trails.h"

namespace trailgate {
namespace {

bool SamePatterns(const std::vector<TablePattern>& left, const std::vector<TablePattern>& right) {
  return std::ranges::equal(left, right, [](const TablePattern& one, const TablePattern& other) {
    return one.schema == other.schema && one.table == other.table;
  });
}

std::vector<TablePattern> CapturedPatterns(const TableSelection& selection) {
  std::vector<TablePattern> patterns(selection.entries.size());
  std::ranges::transform(selection.entries, patterns.begin(), &TableSelection::Entry::pattern);
  return patterns;
}

// Whether the record itself says where all of its table's rows come from.
bool AccountsForRows(const Ddl& ddl) {
  if (ddl.notice == nullptr) {
    return ddl.CreatesTable();
  }
  return std::ranges::any_of(ddl.notice->signs, [](const TableSign& sign) {
    using enum TableSign::Kind;
    return sign.kind == kGainedRows || sign.kind == kReplaced || sign.kind == kMadeAgain;
  });
}

}  // namespace

void NewTables::Start(const SourcePosition& start, const std::function<Found()>& find, Log& log) {
  const Group& group = running_.group;
  const TableSelection selection = SelectionOf(running_.settings);
  if (SamePatterns(CapturedPatterns(selection), group.captured) &&
      SamePatterns(selection.exclusions.patterns, group.excluded)) {
    return;
  }
  TableSelection earlier{.exclusions = {group.excluded, selection.exclusions.spare_named_tables}};
  for (const TablePattern& pattern : group.captured) {
    earlier.entries.push_back({pattern});
  }
  // A first run has left nothing out, even where it takes over another group's trail.
  const bool has_run = !group.captured.empty() && start != BeginningOf(group);
  const Found found = has_run ? find() : Found();
  for (const std::shared_ptr<const TableSchema>& table : found.tables) {
    if (selection.Find(table->table) != nullptr && earlier.Find(table->table) == nullptr &&
        found.may_have_rows(*table)) {
      log.Warning(fmt::format(
          "Table {0} is new to this Extract, and is captured only after CSN {1}. A Replicat whose "
          "mirror lacks its earlier rows will stop, until RELOAD TABLE {0} copies them.",
          ToString(table->table.name), start.csn));
      untold_[table->table.name] = {.table = table,
                                    .signs = {{TableSign::Kind::kGainedRows}},
                                    .transaction_id = found.last_transaction_id,
                                    .taken_after = std::max<Csn>(start.csn, 1)};
    }
  }
  end_ = found.end;
  reached_.csn = start.csn;
  is_unsaved_ = true;
  Acknowledge(start.csn);
}

void NewTables::Insert(RecordBatch& batch) {
  if (untold_.empty()) {
    return;
  }
  std::vector<Record> records;
  for (const Record& record : batch.records) {
    if (const auto* const begin = std::get_if<BeginRecord>(&record)) {
      reached_ = *begin;
    } else if (const auto* const commit = std::get_if<CommitRecord>(&record)) {
      if (MayTellOfAll(commit->csn)) {
        TellOfAll(records, batch.storage);
      }
    } else if (const auto* const heartbeat = std::get_if<HeartbeatRecord>(&record)) {
      // No transaction has had its CSN, and no later one can.
      if (heartbeat->csn > reached_.csn && MayTellOfAll(heartbeat->csn)) {
        reached_ = {.csn = heartbeat->csn, .commit_time = Now()};
        records.emplace_back(reached_);
        TellOfAll(records, batch.storage);
        records.emplace_back(
            CommitRecord{heartbeat->csn, heartbeat->resume_token, heartbeat->trail_end});
      }
      reached_.csn = std::max(reached_.csn, heartbeat->csn);
    } else if (reached_.csn > running_.group.skip_through) {
      Meet(record, records, batch.storage);
    }
    records.push_back(record);
  }
  batch.records = std::move(records);
}

void NewTables::Acknowledge(Csn durable) {
  if (is_unsaved_ && untold_.empty() && last_told_ <= durable) {
    SavePatterns();
  }
}

void NewTables::Meet(const Record& change, std::vector<Record>& records, Storage& storage) {
  const auto tell_of = [&](const ListedTable& table, const TableSchema* described, bool empties) {
    if (auto untold = untold_.extract(table.name)) {
      TableNotice& notice = untold.mapped();
      notice.table = described == nullptr ? notice.table : described->shared_from_this();
      notice.transaction_id = std::max<std::uint64_t>(reached_.transaction_id, 1) - 1;
      notice.precedes_truncate = empties;
      Tell(std::move(notice), records, storage);
    }
  };
  if (const auto* const row = std::get_if<RowRecord>(&change)) {
    tell_of(row->schema->table, row->schema, false);
  } else if (const auto* const truncate = std::get_if<TruncateRecord>(&change)) {
    for (const TruncatedTable& table : truncate->tables) {
      tell_of(table.schema->table, table.schema, table.partition.empty());
    }
  } else if (const Ddl& ddl = *std::get<DdlRecord>(change).ddl; AccountsForRows(ddl)) {
    last_told_ = untold_.erase(ddl.table.name) != 0 ? reached_.csn : last_told_;
  } else if (ddl.notice == nullptr) {
    tell_of(ddl.table, nullptr, false);
  }
}

void NewTables::Tell(TableNotice notice, std::vector<Record>& records, Storage& storage) {
  records.emplace_back(NoticeAsRecord(std::move(notice), storage));
  last_told_ = reached_.csn;
}

void NewTables::TellOfAll(std::vector<Record>& records, Storage& storage) {
  for (TableNotice& notice : std::views::values(untold_)) {
    Tell(std::move(notice), records, storage);
  }
  untold_.clear();
}

bool NewTables::MayTellOfAll(Csn csn) const {
  return !untold_.empty() && csn >= end_ && csn > running_.group.skip_through;
}

void NewTables::SavePatterns() {
  const TableSelection selection = SelectionOf(running_.settings);
  Group group = running_.group;
  group.captured = CapturedPatterns(selection);
  group.excluded = selection.exclusions.patterns;
  SaveGroup(group);
  running_.group.captured = std::move(group.captured);
  running_.group.excluded = std::move(group.excluded);
  is_unsaved_ = false;
}

}  // namespace trailgate
