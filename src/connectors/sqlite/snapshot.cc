#include "connectors/sqlite/snapshot.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "base/stop.h"
#include "connectors/sqlite/capture/change_log.h"
#include "connectors/sqlite/snapshot_reader.h"

namespace trailgate::sqlite {
namespace {

class SqliteSnapshot final : public Snapshot {
 public:
  SqliteSnapshot(const DatabaseAddress& address, const SnapshotOptions& options, Log& log) {
    connections_.push_back(OpenDatabase(address, Database::Role::kSource));
    const Database& first = connections_.front();
    const bool has_wal = first.HasWriteAheadLog();
    if (options.positioned && ChangeLog(first).Exists()) {
      // Only the log can show that several connections see the same state.
      while (has_wal && connections_.size() < options.readers) {
        connections_.push_back(OpenDatabase(address, Database::Role::kSource));
      }
      BeginAtFence(options, log);
    } else {
      views_.emplace_back(first, Transaction::Mode::kRead);
    }
    time_ = Now();
    if (has_wal) {
      for (const Database& connection : connections_) {
        readers_.push_back(MakeSnapshotReader(connection));
      }
    } else {
      // Nobody can commit while the file is being read, and copying it is the quickest read.
      readers_.push_back(MakeSnapshotReader(first.PrivateCopy()));
      views_.clear();
    }
  }

  [[nodiscard]] Csn At() const override { return at_; }
  [[nodiscard]] Timestamp Time() const override { return time_; }
  [[nodiscard]] std::size_t ReaderCount() const override { return readers_.size(); }
  SnapshotReader& Reader(std::size_t index) override { return *readers_.at(index); }

 private:
  void BeginAtFence(const SnapshotOptions& options, Log& log) {
    const std::optional<Deadline> deadline(options.patience);
    bool begun = false;
    while (!begun) {
      ThrowIfStopRequested();
      try {
        begun = TryAtFence();
      } catch (const Error& error) {
        if (error.Code() != ErrorCode::kUnavailable) {
          throw;
        }
        log.Info("The snapshot is waiting for another program's transaction to end.");
      }
      if (!begun && deadline && deadline->Passed()) {
        throw Error(ErrorCode::kUnavailable,
                    fmt::format("other programs keep {} busy", connections_.front().Path()),
                    "try again when their transactions have ended");
      }
    }
  }

  // The fence goes in under the write lock, so no Extract can have read past it. A writer that
  // slips in before the views have begun spoils the attempt.
  bool TryAtFence() {
    views_.clear();
    const ChangeLog changes(connections_.front());
    Transaction fencing(connections_.front(), Transaction::Mode::kWrite);
    const LogPoint end = changes.End();
    changes.AddFence(end.id);
    fencing.Commit();
    for (const Database& connection : connections_) {
      views_.emplace_back(connection, Transaction::Mode::kRead);
    }
    at_ = end.id;
    return std::ranges::all_of(connections_,
                               [&](const Database& each) { return ChangeLog(each).End() == end; });
  }

  std::deque<Database> connections_;
  std::deque<Transaction> views_;
  std::vector<std::unique_ptr<SnapshotReader>> readers_;
  Csn at_ = 0;
  Timestamp time_;
};

}  // namespace

std::unique_ptr<Snapshot> OpenSnapshot(const DatabaseAddress& address,
                                       const SnapshotOptions& options, Log& log) {
  return std::make_unique<SqliteSnapshot>(address, options, log);
}

}  // namespace trailgate::sqlite
