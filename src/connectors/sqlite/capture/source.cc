#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/stop.h"
#include "connectors/sqlite/capture/capture.h"
#include "connectors/sqlite/capture/entry_reader.h"
#include "connectors/sqlite/capture/file_watch.h"
#include "connectors/sqlite/capture/installer.h"
#include "connectors/sqlite/capture/mark_writer.h"
#include "connectors/sqlite/capture/trimmer.h"

namespace trailgate::sqlite {
namespace {

constexpr Milliseconds kPollInterval{10};
constexpr Milliseconds kHeartbeatGap{500};
constexpr std::size_t kTypicalEntryBytes = 32;

Timestamp TimeOf(const LogPoint& point) {
  constexpr double kJulianDayOfEpoch = 2440587.5;
  constexpr double kMillisecondsPerDay = 86'400'000;
  return Timestamp(
      Milliseconds(std::llround((point.time - kJulianDayOfEpoch) * kMillisecondsPerDay)));
}

// Makes one transaction of all that has been committed since it last looked, unless a fence or
// another trail's end lies between. It keeps no lock from one call to the next.
class SqliteSource final : public Source {
 public:
  SqliteSource(const DatabaseAddress& address, SourceOptions options, Log& log)
      : database_(OpenDatabase(address, Database::Role::kSource)),
        options_(std::move(options)),
        log_(log) {
    // It shortens our hold on the lock. A power cut can then undo a trim, which is done again.
    if (database_.HasWriteAheadLog()) {
      database_.Execute("PRAGMA synchronous = NORMAL");
    }
  }

  void Start(const SourcePosition& position) override {
    position_ = ToLogPoint(position);
    read_ = position_.id;
    {
      const Transaction looking(database_, Transaction::Mode::kRead);
      RequireInLog(position_);
    }
    Review(Installer::Caller::kStartingExtract);
  }

  void EndTransactionsAt(std::span<const SourcePosition> positions) override {
    const Transaction looking(database_, Transaction::Mode::kRead);
    for (const SourcePosition& position : positions) {
      const LogPoint point = ToLogPoint(position);
      RequireInLog(point);
      trail_ends_.insert(point.id);
    }
  }

  ReadState Read(RecordBatch& batch, Milliseconds patience) override {
    batch.Clear();
    RequireSameFile(database_);
    trimmer_.TrimIfDue();
    if (drained_) {
      AwaitCommit(std::min(patience, kHeartbeatGap));
    }
    const LogPoint before = position_;
    if (!drained_) {
      Fill(batch);
    }
    if (!end_ && batch.records.empty() && (position_ != before || next_heartbeat_.Passed())) {
      next_heartbeat_ = Deadline(kHeartbeatGap);
      const SourcePosition position = ToPosition(position_);
      batch.records.emplace_back(HeartbeatRecord{position.csn, batch.storage.Copy(position.token),
                                                 drained_ ? looked_at_ : Timestamp()});
    }
    return drained_ ? ReadState::kDrained : ReadState::kMoreWaiting;
  }

  void Acknowledge(const SourcePosition& position) override {
    trimmer_.Acknowledge(ToLogPoint(position).id);
  }

  // What makes up for a change of the schema is part of what has been committed.
  Csn CurrentEnd() override {
    if (database_.SchemaVersion() != reviewed_) {
      Review(Installer::Caller::kRunningExtract);
    }
    drained_ = false;
    return changes_.End().id;
  }

  std::vector<ListedTable> ListTables() override { return ListSourceTables(database_); }

  std::string Site() override { return FactsWithSite(database_).site; }

  void Close() override { trimmer_.Finish(); }

 private:
  void Review(Installer::Caller caller) {
    reviewed_ =
        Installer(database_, caller, end_.value_or(position_).id, log_).Review(options_.tables);
    const Transaction looking(database_, Transaction::Mode::kRead);
    entries_.LoadTables();
  }

  // The pause comes first, so that a busy application is not followed commit by commit.
  void AwaitCommit(Milliseconds patience) {
    const Deadline deadline(patience);
    do {
      Sleep(std::min(patience, kPollInterval));
      looked_at_ = Now();
      drained_ = CommitCount(database_) == commit_count_;
    } while (drained_ && !deadline.Passed());
  }

  void Fill(RecordBatch& batch) {
    looked_at_ = Now();
    std::optional<Transaction> looking(std::in_place, database_, Transaction::Mode::kRead);
    RequireInLog(position_);
    if (!end_ && database_.SchemaVersion() != reviewed_) {
      looking.reset();
      Review(Installer::Caller::kRunningExtract);
      return;
    }
    const LogPoint log_end = changes_.End();
    if (end_) {
      RequireInLog(*end_);
    }
    if (log_end.id > position_.id) {
      Continue(end_ ? *end_ : ChooseEnd(log_end), batch);
    }
    commit_count_ = CommitCount(database_);
    drained_ = position_ == log_end && database_.SchemaVersion() == reviewed_;
  }

  [[nodiscard]] LogPoint ChooseEnd(const LogPoint& log_end) const {
    std::int64_t id = changes_.FirstFenceAfter(position_.id).value_or(log_end.id);
    if (const auto next = trail_ends_.upper_bound(position_.id); next != trail_ends_.end()) {
      id = std::min(id, *next);
    }
    return changes_.Find(id).value_or(log_end);
  }

  void Continue(LogPoint end, RecordBatch& batch) {
    const SourcePosition position = ToPosition(end);
    const std::int64_t first = read_;
    entries_.Read(read_, end.id, batch);
    trimmer_.NoteWrites(batch.storage.Bytes() + ((read_ - first) * kTypicalEntryBytes));
    if (!batch.records.empty() && !std::exchange(has_begun_, true)) {
      batch.records.insert(batch.records.begin(),
                           BeginRecord{position.csn, TimeOf(end), position.csn});
    }
    end_ = end;
    if (read_ == end.id) {
      if (std::exchange(has_begun_, false)) {
        batch.records.emplace_back(CommitRecord{position.csn, batch.storage.Copy(position.token)});
      }
      position_ = end;
      end_.reset();
    }
  }

  void RequireInLog(const LogPoint& point) const {
    std::string_view reason;
    if (!changes_.Exists() || !changes_.Acknowledged(options_.registration)) {
      reason = "this Extract is not registered there";
    } else if (changes_.Find(point.id) != point) {
      reason = "its change log does not hold that point";
    } else {
      return;
    }
    throw Error(ErrorCode::kGap,
                fmt::format("changes after CSN {} may be lost from {}, as {}; the file may have "
                            "been restored or replaced",
                            point.id, database_.Path(), reason),
                "put the right file back; or add this Extract again with a new trail, and load its "
                "tables again");
  }

  Database database_;
  SourceOptions options_;
  Log& log_;
  ChangeLog changes_{database_};
  EntryReader entries_{database_, options_.tables};
  Trimmer trimmer_{database_, options_.registration};
  std::set<std::int64_t> trail_ends_;
  // The version of the schema that the triggers are known to suit.
  std::int64_t reviewed_ = 0;
  // The end of the last transaction, the last entry read, and the end of the open transaction.
  LogPoint position_;
  std::int64_t read_ = 0;
  std::optional<LogPoint> end_;
  bool has_begun_ = false;
  // If it is drained, nothing followed `position_` at this time and this count.
  bool drained_ = false;
  Timestamp looked_at_;
  std::int64_t commit_count_ = 0;
  Deadline next_heartbeat_;
};

}  // namespace

std::unique_ptr<Source> OpenSource(const DatabaseAddress& address, SourceOptions options,
                                   Log& log) {
  return std::make_unique<SqliteSource>(address, std::move(options), log);
}

}  // namespace trailgate::sqlite
