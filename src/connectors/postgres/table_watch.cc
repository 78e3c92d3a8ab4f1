#include "connectors/postgres/table_watch.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/stop.h"
#include "connectors/postgres/ddl/set_up.h"
#include "connectors/postgres/event_trigger.h"
#include "connectors/postgres/moved_tables.h"
#include "connectors/postgres/publications.h"
#include "connectors/postgres/user_triggers.h"

namespace trailgate::postgres {
namespace {

constexpr std::chrono::seconds kReviewInterval{2};
// With very many tables, reviews are spaced out to take only this share of the time.
constexpr int kReviewTimeShare = 200;
constexpr std::chrono::seconds kLongestReviewInterval{30};

}  // namespace

TableWatch::TableWatch(Connection& connection, const SourceOptions& options, Log& log)
    : connection_(connection), options_(options), log_(log) {}

void TableWatch::Start(Lsn position) {
  started_at_ = position;
  if (Selection().ddl && SetUpDdl(connection_)) {
    log_.Warning("Schema changes are captured from now on. Make any earlier one on the targets.");
  }
  if (!options_.notes_file.empty()) {
    notices_.emplace(connection_, options_.notes_file, Selection().ddl);
  }
  Reload();
  CheckNamedTablesExist();
  if (connection_.IsSuperuser()) {
    CaptureFutureTables(connection_, Selection());
  }
  for (const TableSelection::Entry& entry : Selection().entries) {
    if (HasWildcard(entry.pattern) && !HasCaptureRule(connection_, entry.pattern)) {
      log_.Info(fmt::format(
          "New tables in {0} are captured from when Extract notices them. To capture them from "
          "their first row, have a superuser run ADD TRANDATA {0} once.",
          ToString(entry.pattern)));
    }
  }
  Review(true);
}

void TableWatch::ReviewIfDue(Lsn log_end) {
  if (next_review_.Passed() && (!at_rest_ || log_end > reviewed_at_)) {
    Review(false);
  }
}

// A commit can be decoded a moment before other sessions see the tables that it created.
void TableWatch::CatchUpWith(const BeginRecord& transaction, bool is_in_doubt) {
  if (!is_in_doubt && transaction.csn < directory_.TakenAt()) {
    return;
  }
  const Deadline deadline(std::chrono::seconds(10));
  const std::string still_open =
      fmt::format("SELECT FROM pg_locks WHERE locktype = 'transactionid' AND transactionid = '{}'",
                  transaction.transaction_id);
  while (!connection_.Execute(still_open).Empty() && !deadline.Passed()) {
    Sleep(Milliseconds(1));
  }
  Reload();
}

void TableWatch::Reload() {
  const bool is_first = directory_.Tables().empty();
  const std::map<Oid, CaptureStart> earlier = LoadCaptureStarts(connection_);
  directory_ = TableDirectory(connection_);
  starts_ = LoadCaptureStarts(connection_);
  // A table that was created just after the directory was read would seem to have been dropped.
  std::erase_if(starts_, [&](const auto& start) {
    return directory_.Find(start.first) == nullptr && !earlier.contains(start.first);
  });
  ++loadings_;
  if (Selection().ddl) {
    CheckDdlSeal(connection_);
    return;
  }
  // Start() first looks for named tables under the names that are on record.
  if (!is_first) {
    RecordMovedTables();
  }
}

const SourceTable* TableWatch::RecordedRoot(Oid table) const {
  const auto start = starts_.find(table);
  const SourceTable* const itself = directory_.Find(table);
  if (start == starts_.end() || (itself != nullptr && itself->listed.name == start->second.root)) {
    return nullptr;
  }
  const auto root = std::ranges::find_if(directory_.Tables(), [&](const auto& entry) {
    return entry.second.partitioned && entry.second.listed.name == start->second.root;
  });
  return root == directory_.Tables().end() ? nullptr : &root->second;
}

bool TableWatch::BeganEmptyAfter(Oid table, Lsn lsn) const {
  const auto found = starts_.find(table);
  return found != starts_.end() && found->second.lsn > lsn && !found->second.had_rows;
}

// The directory is loaded again whenever the log describes a table after the last loading.
void TableWatch::InsertNotices(RecordBatch& batch, const std::optional<LogPosition>& position) {
  if (!notices_) {
    return;
  }
  if (!Selection().ddl && (loadings_ != loadings_at_look_ || notices_->MayHaveNewLabels(batch))) {
    Review(false);
  }
  notices_->Insert(batch, position);
}

void TableWatch::Warn(const std::string& message) {
  if (warnings_.insert(message).second) {
    log_.Warning(message);
  }
}

// A table that has been dropped since it was published may still have changes waiting.
void TableWatch::CheckNamedTablesExist() const {
  for (const TableSelection::Entry& entry : Selection().entries) {
    const auto was_named = [&](const auto& start) {
      return Matches(entry.pattern, ListedAs(start.second.root));
    };
    if (!HasWildcard(entry.pattern) && !directory_.Has(entry.pattern) &&
        std::ranges::none_of(starts_, was_named)) {
      throw directory_.NoSuchTable(entry.pattern);
    }
  }
}

void TableWatch::Review(bool starting) {
  const SteadyClock::time_point began = SteadyClock::now();
  Reload();
  RecordRewrittenTables();
  const SteadyClock::duration spacing = (SteadyClock::now() - began) * kReviewTimeShare;

  const std::chrono::seconds patience(starting ? 5 : 0);
  const bool has_triggers = CompleteUserTriggers(patience);
  Publisher publisher(connection_, directory_, {.patience = patience});
  bool changed = false;
  bool failed = false;
  // Partitions go before their parents, which would publish them whatever their identity.
  for (const bool parents : {false, true}) {
    for (const auto& [id, table] : directory_.Tables()) {
      const bool settled = table.published && (parents || publisher.IsCaptured(table));
      if (table.partitioned == parents && !(parents && failed) && (starting || !settled)) {
        failed = !Capture(publisher, table, starting) || failed;
        changed = changed || (!settled && directory_.Place(table, Selection()).Selected());
      }
    }
  }
  if (changed) {
    Reload();
    RecordRewrittenTables();
  }
  ReportLateStarts();
  // It takes two reviews, as a commit is in the log a moment before its tables can be seen.
  at_rest_ = std::exchange(reviewed_at_, directory_.TakenAt()) == directory_.TakenAt() && !failed &&
             has_triggers;
  next_review_ =
      Deadline(std::clamp<SteadyClock::duration>(spacing, kReviewInterval, kLongestReviewInterval));
}

// Returns false if a table is left without one.
bool TableWatch::CompleteUserTriggers(std::chrono::seconds patience) {
  try {
    UserTriggers(connection_, directory_, patience).Complete(directory_.Selected(Selection()));
    return true;
  } catch (const Error& error) {
    if (error.IsInterruption()) {
      throw;
    }
    Warn(fmt::format("Some changes may lack their user name: {}. Remedy: {}.", error.Cause(),
                     error.Remedy()));
    return false;
  }
}

// Returns false if the table is selected and could not be published.
bool TableWatch::Capture(Publisher& publisher, const SourceTable& table, bool starting) {
  const Placement placement = directory_.Place(table, Selection());
  if (!placement.Selected()) {
    return true;
  }
  const std::string name = ToString(table.listed.name);
  const bool was_captured = table.partitioned || publisher.IsCaptured(table);
  try {
    publisher.Publish(table, publisher.NeedsWholeRows(table, *placement.entry));
    if (!was_captured) {
      log_.Info(fmt::format("Table {} was not being captured, and has been published.", name));
    }
    return true;
  } catch (const Error& error) {
    const bool named = !HasWildcard(placement.entry->pattern);
    const bool needed = !was_captured || !placement.entry->columns.empty();
    if (error.IsInterruption()) {
      throw;
    }
    if (starting && named && needed) {
      throw error.At(placement.entry->pattern.where);
    }
    if (needed) {
      Warn(fmt::format("Table {} is not captured: {}. Remedy: {}.", name, error.Cause(),
                       error.Remedy()));
    }
    return false;
  }
}

// Before any row under a new name is captured, so that one load settles both.
void TableWatch::RecordMovedTables() {
  for (const auto& [id, start] :
       StartsOfMovedTables(connection_, directory_, Selection(), starts_)) {
    RecordStart(id, start);
  }
}

// Their capture starts again, as the log lacks what has become of their rows.
void TableWatch::RecordRewrittenTables() {
  if (!notices_) {
    return;
  }
  loadings_at_look_ = loadings_;
  for (const Oid id : notices_->Look(directory_, Selection(), starts_)) {
    const SourceTable& table = directory_.Tables().at(id);
    log_.Warning(fmt::format("A schema change may have given the rows of {} other values.",
                             ToString(table.listed.name)));
    const Result now = connection_.Execute("SELECT pg_current_wal_insert_lsn() AS lsn");
    RecordStart(id, {.root = directory_.Lineage(table).back()->listed.name,
                     .lsn = ParseLsn(now.First().Text("lsn")),
                     .had_rows = true});
  }
  TellOfEarlierRows(*notices_);
  notices_->Settle();
}

void TableWatch::RecordStart(Oid table, const CaptureStart& start) try {
  CreateBookkeeping(connection_);
  SaveCaptureStart(connection_, table, start);
  starts_[table] = start;
} catch (const Error& error) {
  if (error.Code() != ErrorCode::kPermissionDenied) {
    throw;
  }
  Warn(
      fmt::format("Table {0} has rows that were not captured as they are, and that cannot "
                  "be recorded: {1}. Run RELOAD TABLE {0} for each Replicat.",
                  ToString(start.root), error.Cause()));
}

// Another Extract may have published the table, or this one just before a crash.
void TableWatch::TellOfEarlierRows(NoticeQueue& notices) {
  for (const auto& [id, start] : starts_) {
    const SourceTable* const table = directory_.Find(id);
    if (table == nullptr || !table->published || !start.had_rows || start.acknowledged) {
      continue;
    }
    if (const Placement placement = directory_.Place(*table, Selection()); placement.Selected()) {
      notices.NoteEarlierRows(*table, placement, Selection());
    }
  }
}

void TableWatch::ReportLateStarts() {
  for (const auto& [id, start] : starts_) {
    const bool missed_rows = start.had_rows && start.lsn > options_.registered_at + 1;
    const bool settled = start.acknowledged && start.lsn <= started_at_;
    const SourceTable* const table = directory_.Find(id);
    if (!missed_rows || settled || table == nullptr ||
        !directory_.Place(*table, Selection()).Selected()) {
      continue;
    }
    const std::string name = ToString(table->listed.name);
    const std::string root = ToString(directory_.Place(*table, Selection()).root->listed.name);
    const std::string otherwise =
        start.acknowledged
            ? ""
            : fmt::format(" If you copy them yourself, run ADD TRANDATA {} to end this warning.",
                          root);
    Warn(
        fmt::format("Table {} is captured only from CSN {} ({}). The rows that it held before "
                    "then are not captured: unless they are being loaded, run RELOAD TABLE {} for "
                    "each Replicat.{}",
                    name, start.lsn, FormatLsn(start.lsn), root, otherwise));
  }
}

}  // namespace trailgate::postgres
