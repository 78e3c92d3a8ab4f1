#include "connectors/postgres/notice_queue.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "base/file.h"
#include "base/text.h"
#include "connectors/postgres/slot.h"
#include "connectors/postgres/source_catalog.h"
#include "home/state_file.h"
#include "model/notice_record.h"
#include "trail/notice_format.h"

namespace trailgate::postgres {
namespace {

// Only rows older than the saved look can prove that a table's new file is from VACUUM FULL.
constexpr std::chrono::seconds kLongestUnsavedLook{10};

// The catalog keeps no trace of the transaction that did it.
bool IsOfUnknownXid(const TableSign& sign) {
  return sign.kind == TableSign::Kind::kLostRows || sign.kind == TableSign::Kind::kMissedChanges;
}

void FillInUnknownXids(Connection& connection, std::vector<UnloggedChange>& changes) {
  std::uint32_t last = 0;
  for (UnloggedChange& change : changes) {
    if (IsOfUnknownXid(change.sign)) {
      last = last == 0 ? LastEndedXid(connection) : last;
      change.xid = last;
    }
  }
}

bool HaveColumnOfOneType(const TableSchema& left, const TableSchema& right,
                         const std::string& name) {
  const auto one = std::ranges::find(left.columns, name, &Column::name);
  const auto other = std::ranges::find(right.columns, name, &Column::name);
  return one != left.columns.end() && other != right.columns.end() && one->type == other->type;
}

// The catalog's names may be later than a row's.
TableNotice NoticeAmongRows(TableNotice notice, const TableSchema& table) {
  for (TableSign& sign : notice.signs) {
    const auto found = std::ranges::find(notice.table->columns, sign.column, &Column::name);
    if (found == notice.table->columns.end()) {
      continue;
    }
    auto then = std::ranges::find(table.columns, found->number, &Column::number);
    if (found->number == 0 || then == table.columns.end()) {
      then = std::ranges::find(table.columns, sign.column, &Column::name);
    }
    sign = then == table.columns.end() ? TableSign{TableSign::Kind::kRewritten}
                                       : TableSign{sign.kind, then->name, sign.earlier, sign.text};
  }
  notice.table = table.shared_from_this();
  return notice;
}

}  // namespace

std::uint32_t LastEndedXid(Connection& connection) {
  const Result result = connection.Execute(
      "SELECT (txid_snapshot_xmax(txid_current_snapshot()) - 1) % 4294967296 AS xid");
  return result.First().Id("xid");
}

NoticeQueue::NoticeQueue(Connection& connection, std::filesystem::path file, bool logs_ddl)
    : connection_(connection),
      file_(std::move(file)),
      logs_ddl_(logs_ddl),
      publications_(connection),
      rewrites_(connection),
      names_(connection) {
  if (!PathExists(file_)) {
    return;
  }
  const nlohmann::json state =
      ReadStateFile(file_, "delete it, and run trailgate verify for each Replicat");
  publications_.Restore(state);
  partitions_.Restore(state);
  if (!logs_ddl_) {
    rewrites_.Restore(state);
    names_.Restore(state);
  }
  for (const nlohmann::json& item : state.value("notices", nlohmann::json::array())) {
    entries_.push_back({trail::DecodeNotice(FromHex(item.at("notice").get<std::string>())),
                        item.at("xid"), item.at("found_at"), item.at("placed_at")});
  }
}

void NoticeQueue::ResumeAfter(Csn csn) {
  reached_ = csn;
  Acknowledge(csn);
  for (Entry& entry : entries_) {
    Place(entry, 0);
  }
  Save();
}

void NoticeQueue::Acknowledge(Csn csn) {
  const auto is_durable = [&](const Entry& entry) {
    return entry.placed_at != 0 && entry.placed_at <= csn;
  };
  is_unsaved_ = std::erase_if(entries_, is_durable) != 0 || is_unsaved_;
}

std::set<Oid> NoticeQueue::Look(const TableDirectory& directory, const TableSelection& selection,
                                const std::map<Oid, CaptureStart>& starts) {
  looked_at_ = directory.TakenAt();
  std::vector<UnloggedChange> changes = publications_.Look(directory, selection);
  const std::vector<UnloggedChange> departures = partitions_.Look(directory, selection, starts);
  if (!logs_ddl_) {
    std::ranges::copy(departures, std::back_inserter(changes));
    std::ranges::move(names_.Look(directory, selection), std::back_inserter(changes));
    std::ranges::move(rewrites_.Look(directory.Selected(selection)), std::back_inserter(changes));
  }
  FillInUnknownXids(connection_, changes);
  std::set<Oid> rewritten;
  std::map<Oid, std::vector<UnloggedChange>> by_root;
  for (const UnloggedChange& change : changes) {
    if (change.sign.kind == TableSign::Kind::kRewritten ||
        change.sign.kind == TableSign::Kind::kLabelReused) {
      rewritten.insert(change.table);
    }
    by_root[directory.Place(directory.Tables().at(change.table), selection).root->id].push_back(
        change);
  }
  for (const auto& [id, of_root] : by_root) {
    const SourceTable& root = directory.Tables().at(id);
    TableSelection alone = selection;
    alone.entries = {*directory.Place(root, selection).entry};
    Enqueue(root, of_root, std::move(alone));
    // Its rows are not in the log until it is published, so the target needs the later ones too.
    const auto is_unpublished = [&](const UnloggedChange& change) {
      return !directory.Tables().at(change.table).published && !IsOfUnknownXid(change.sign);
    };
    if (!entries_.empty() && entries_.back().notice.table->identity == id &&
        std::ranges::any_of(of_root, is_unpublished)) {
      entries_.back().notice.transaction_id = 0;
    }
  }
  return rewritten;
}

void NoticeQueue::Enqueue(const SourceTable& root, const std::vector<UnloggedChange>& changes,
                          TableSelection selection) {
  selection.entries.front().pattern = {{root.listed.name.schema, true},
                                       {root.listed.name.name, true}};
  const auto tables = DescribeSourceTables(connection_, selection);
  const auto table = std::ranges::find(tables, root.id, &TableSchema::identity);
  if (table == tables.end()) {
    return;  // it has lost its name since
  }
  Entry entry{.notice = {*table}, .xid = changes.front().xid, .found_at = MarkLogEnd(connection_)};
  for (const UnloggedChange& change : changes) {
    entry.xid = IsXidAtOrPast(change.xid, entry.xid) ? change.xid : entry.xid;
    if (std::ranges::count(entry.notice.signs, change.sign) == 0) {
      entry.notice.signs.push_back(change.sign);
    }
  }
  entry.notice.transaction_id = entry.xid;
  entries_.push_back(std::move(entry));
  is_unsaved_ = true;
}

// A look tells of a table that was published before, and of one that has brought rows to a name.
void NoticeQueue::NoteEarlierRows(const SourceTable& table, const Placement& placement,
                                  const TableSelection& selection) {
  const auto tells_of_it = [&](const Entry& entry) {
    return entry.placed_at == 0 && entry.notice.table->identity == placement.root->id &&
           entry.notice.transaction_id == 0;
  };
  if (logs_ddl_ || !publications_.IsNewMember(table.id) ||
      std::ranges::any_of(entries_, tells_of_it)) {
    return;
  }
  TableSelection alone = selection;
  alone.entries = {*placement.entry};
  Enqueue(*placement.root, {{table.id, {TableSign::Kind::kGainedRows}, LastEndedXid(connection_)}},
          std::move(alone));
  Save();
}

void NoticeQueue::Settle() {
  is_unsaved_ = publications_.Settle() || is_unsaved_;
  is_unsaved_ = partitions_.Settle() || is_unsaved_;
  is_unsaved_ = rewrites_.Settle() || is_unsaved_;
  is_unsaved_ = names_.Settle() || is_unsaved_ || next_save_.Passed();
  Save();
}

bool NoticeQueue::MayHaveNewLabels(const RecordBatch& batch) {
  if (!rewrites_.HasEnums()) {
    return false;
  }
  Csn csn = transaction_.csn;
  const TableSchema* last_table = nullptr;
  const auto may_be_enum = [](const Column& column) {
    return column.type.logical == LogicalType::kOther;
  };
  for (const Record& record : batch.records) {
    const auto* const row = std::get_if<RowRecord>(&record);
    if (const auto* const begin = std::get_if<BeginRecord>(&record)) {
      csn = begin->csn;
    } else if (row != nullptr && csn >= looked_at_ &&
               std::exchange(last_table, row->schema) != row->schema &&
               std::ranges::any_of(row->schema->columns, may_be_enum)) {
      return rewrites_.HaveEnumsChanged();
    }
  }
  return false;
}

void NoticeQueue::Insert(RecordBatch& batch, const std::optional<LogPosition>& position) {
  const bool some_wait = std::ranges::count(entries_, 0, &Entry::placed_at) != 0;
  std::vector<Record> records;
  for (const Record& record : batch.records) {
    if (const auto* const begin = std::get_if<BeginRecord>(&record)) {
      transaction_ = *begin;
    }
    if (some_wait) {
      AddBefore(record, records, batch.storage);
      records.push_back(record);
    }
  }
  reached_ = std::max(reached_, transaction_.csn);
  if (some_wait) {
    batch.records = std::move(records);
  }
  // It takes the CSN of the heartbeat that may follow, which no commit can have.
  if (position && position->lsn - 1 > reached_) {
    AddOwnTransaction(*position, batch);
    reached_ = position->lsn - 1;
  }
  described_.erase(described_.begin(), described_.lower_bound({transaction_.csn, {}}));
  Save();
}

// Transactions need not commit in the order of their ids, so that is the last resort.
bool NoticeQueue::Precedes(const Entry& entry, const TableSchema& table) const {
  const TableSchema& changed = *entry.notice.table;
  if (entry.placed_at != 0 || table.table.name != changed.table.name) {
    return false;
  }
  const bool is_later = IsXidAtOrPast(transaction_.transaction_id, entry.xid);
  const bool is_described = described_.contains({transaction_.csn, table.table.name});
  const auto shows = [&](const TableSign& sign) {
    switch (sign.kind) {
      case TableSign::Kind::kReplaced:
        return true;
      case TableSign::Kind::kRetyped:
        return is_described && HaveColumnOfOneType(table, changed, sign.column);
      case TableSign::Kind::kRewritten:
      case TableSign::Kind::kReshaped:
        return is_described && is_later;
      // Its own transaction may yet show those rows.
      case TableSign::Kind::kGainedRows:
      case TableSign::Kind::kLostRows:
      case TableSign::Kind::kMissedChanges:
        return is_later && transaction_.transaction_id != entry.xid;
      default:
        return is_later;
    }
  };
  return transaction_.csn > entry.found_at ||
         (table.identity == changed.identity && std::ranges::any_of(entry.notice.signs, shows));
}

void NoticeQueue::AddBefore(const Record& record, std::vector<Record>& records, Storage& storage) {
  const auto add = [&](const TableSchema& table, bool is_emptied) {
    for (Entry& entry : entries_) {
      if (Precedes(entry, table)) {
        TableNotice notice = NoticeAmongRows(entry.notice, table);
        notice.precedes_truncate = is_emptied;
        records.emplace_back(NoticeAsRecord(std::move(notice), storage));
        Place(entry, transaction_.csn);
      }
    }
  };
  if (const auto* const row = std::get_if<RowRecord>(&record)) {
    add(*row->schema, false);
  } else if (const auto* const truncate = std::get_if<TruncateRecord>(&record)) {
    for (const TruncatedTable& table : truncate->tables) {
      add(*table.schema, table.partition.empty());
    }
  }
}

void NoticeQueue::AddOwnTransaction(const LogPosition& position, RecordBatch& batch) {
  const Csn csn = position.lsn - 1;
  bool has_begun = false;
  for (Entry& entry : entries_) {
    if (entry.placed_at != 0 || entry.found_at > position.lsn) {
      continue;
    }
    if (!std::exchange(has_begun, true)) {
      batch.records.emplace_back(BeginRecord{.csn = csn, .commit_time = Now()});
    }
    batch.records.emplace_back(NoticeAsRecord(entry.notice, batch.storage));
    Place(entry, csn);
  }
  if (has_begun) {
    batch.records.emplace_back(CommitRecord{
        .csn = csn, .resume_token = batch.storage.Copy(ToSourcePosition(position).token)});
  }
}

void NoticeQueue::Place(Entry& entry, Csn csn) {
  is_unsaved_ = std::exchange(entry.placed_at, csn) != csn || is_unsaved_;
}

void NoticeQueue::Save() {
  if (!is_unsaved_) {
    return;
  }
  nlohmann::json state = {{"notices", nlohmann::json::array()}};
  for (const Entry& entry : entries_) {
    state["notices"].push_back({{"notice", ToHex(trail::EncodeNotice(entry.notice))},
                                {"xid", entry.xid},
                                {"found_at", entry.found_at},
                                {"placed_at", entry.placed_at}});
  }
  publications_.Save(state);
  partitions_.Save(state);
  rewrites_.Save(state);
  names_.Save(state);
  WriteStateFile(file_, std::move(state));
  is_unsaved_ = false;
  next_save_ = Deadline(kLongestUnsavedLook);
}

}  // namespace trailgate::postgres
