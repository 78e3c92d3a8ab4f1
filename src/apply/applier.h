#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "apply/background_writer.h"
#include "apply/planner.h"
#include "mapping/change_tracker.h"
#include "mapping/mapper.h"
#include "trail/trail.h"

namespace trailgate {

// Applies a trail to a target, exactly once and in whole transactions.
//
// Source transactions are merged for as long as more are waiting. When a merged batch fails, it is
// read again in ever smaller pieces, down to one source transaction written one row at a time. So
// all before a bad row is committed, and the error names that row.
class Applier {
 public:
  struct Setup {
    const GroupSettings* settings = nullptr;
    // Other Replicats that write to the same database.
    std::span<const GroupSettings> rivals;
    CheckpointKey key;
    // A plan is committed once it takes this much memory. One is built while up to two others are
    // written.
    std::size_t plan_bytes = std::size_t{4} << 20;
  };

  // Resumes from the target's checkpoint, which must exist.
  Applier(TrailReader& trail, Target& target, const Setup& setup, Log& log);

  // Throws now what a MAP would throw at this table's first update.
  void CheckAhead(const TableSchema& source) { mapper_.CheckAhead(source); }

  // Does some work. Returns false when all that the trail holds has been committed.
  bool Advance();

  // Commits what has been read, if that ends between transactions and at or past `goal`.
  bool FinishAt(const TrailPosition& goal);

 private:
  // How the transactions of a failed batch are being tried again.
  struct Caution {
    std::uint64_t transactions_left = 0;
    std::uint64_t per_commit = 0;
    bool in_order = false;
  };

  struct SentCommit {
    TrailPosition end;
    std::uint64_t changes_applied = 0;
    std::uint64_t transactions = 0;
  };

  // Returns what `work` does, or `after_retry` if it failed and will be tried again.
  template <typename Work>
  bool Guarded(const Work& work, bool after_retry);
  bool ReadAndPlan();
  bool CommitWhenTargetIsFree();
  void Take(const BeginRecord& begin);
  void WaitUntil(Timestamp due);
  void CommitAll();
  // Returns false if the change was committed by an earlier run.
  [[nodiscard]] bool StartChange();
  void Take(const RowRecord& row);
  void Take(const TruncateRecord& truncate);
  void Take(const CommitRecord& commit);
  void Take(const HeartbeatRecord& heartbeat);
  [[nodiscard]] bool HasUnfinishedWork() const;
  [[nodiscard]] bool IsLarge() const;
  void Send(bool commit);
  void CheckTrailIdentity();
  void Retry(const Error& error, const std::optional<TableName>& suspect_fold);

  TrailReader& trail_;
  Setup setup_;
  Log& log_;
  // Where the records read so far end, as of the last transaction boundary.
  Checkpoint read_;
  BackgroundWriter writer_;
  ChangeTracker tracker_;
  Mapper mapper_;
  Planner planner_;
  RecordBatch batch_;
  std::vector<MappedRow> mapped_;
  std::optional<BeginRecord> open_;
  // Since the last commit that was sent; both count an open transaction's share.
  std::uint64_t transactions_ = 0;
  std::uint64_t operations_ = 0;
  // The last two that were sent, which may yet fail.
  std::array<SentCommit, 2> sent_;
  const TableSchema* last_schema_ = nullptr;
  bool plan_keeps_batch_ = false;
  bool commit_due_ = false;
  // The last commit was a large one, which need not be on disk yet.
  bool sync_due_ = false;
  std::optional<Caution> caution_;
};

}  // namespace trailgate
