#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "apply/cascades.h"
#include "apply/change_router.h"
#include "apply/ddl_router.h"
#include "apply/drift_watch.h"
#include "home/csn_skip.h"
#include "mapping/change_tracker.h"
#include "trail/trail.h"

namespace trailgate {

// What a Replicat must remember from one connection to the next.
struct ApplyMemory {
  ApplyMemory(Monitor& monitor, Log& log) : effects(monitor, log) {}

  EventEffects effects;
  Pace pace;
  std::vector<CollisionOverride> collision_overrides;
  // SKIPTRANSACTION, and the transaction that it turned out to mean.
  bool skip_next = false;
  std::optional<Csn> skipped;
};

// The stored checkpoint, at `first_read` if it has never moved. Throws if it is gone.
[[nodiscard]] Checkpoint StartingCheckpoint(Target& target, const CheckpointKey& key,
                                            const TrailPosition& first_read);

// Applies a trail to a target, exactly once and in whole transactions.
//
// Source transactions are merged for as long as more are waiting. When a merged batch fails, it is
// read again: with care, if a parameter may settle the failure, and otherwise in ever smaller
// pieces, down to one source transaction written one row at a time. So all before a bad row is
// committed, and the error names that row.
class Applier {
 public:
  // Keeps the progress of a load, in place of a checkpoint.
  struct Ledger {
    Checkpoint start;
    // Commits the target's writes.
    std::function<void(Target&, const Checkpoint& reached)> commit;
  };

  struct Setup {
    const GroupSettings* settings = nullptr;
    // Null for a load or a dry run, which is never a parallel one.
    const Group* group = nullptr;
    // Other Replicats that write to the same database.
    std::span<const GroupSettings> rivals;
    CheckpointKey key;
    Monitor* monitor = nullptr;
    ApplyMemory* memory = nullptr;
    // Where to start if the checkpoint has never moved.
    TrailPosition first_read;
    CsnSkip* skip = nullptr;
    CutOffs cut_offs;
    std::vector<TableLoad> loads;
    // A table that is being loaded needs the trail from here.
    std::optional<TrailPosition> keep_trail_from;
    std::optional<Ledger> ledger;
    DriftWatch::Means drift;
    // The target's, if they are known. Only the constructor looks at them.
    std::span<const ListedTable> tables;
    // A plan is committed once it takes this much memory. One is built while others are written.
    // A large one has more rows to fold, for the same round trips and statements.
    std::size_t plan_bytes = std::size_t{24} << 20;
  };

  // Resumes from the target's checkpoint, which must exist.
  Applier(TrailReader& trail, Target& target, const Setup& setup, Log& log);

  // Throws now what a MAP would throw at this table's first update, unless the table has changed:
  // the trail may then have rows that only the target as it is can take.
  void CheckAhead(const TableSchema& source) {
    if (!drift_.WillDrift(source)) {
      mapper_.CheckAhead(source);
      cascades_.CheckAhead(source);
    }
  }

  // Does some work. Returns false when all that the trail holds has been committed.
  bool Advance();

  // Commits what has been read, if that ends between transactions and at or past `goal`.
  bool FinishAt(const TrailPosition& goal);

  // Has Advance() treat the trail as ending after that transaction.
  void StopAfter(std::optional<Csn> csn);

  // Call when Advance() has returned false.
  [[nodiscard]] bool HasReachedStop() const;

  // The same: it goes no further until a load has ended.
  [[nodiscard]] bool AwaitsLoad() const;

  // As its schema changes have left them.
  [[nodiscard]] LoadBook& Loads() { return book_; }

  // It has read all transactions up to this one, and committed their schema changes.
  [[nodiscard]] Csn LatestCsn() const { return latest_csn_; }

  // These two may follow only a successful FinishAt().
  [[nodiscard]] SqlSession& Session() { return batch_.Writer().Session(); }
  void OverrideCollisions(const CollisionOverride& sent);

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

  // A transaction that is to be a batch of its own when it is read again.
  struct Suspect {
    Csn csn = 0;
    bool in_order = false;
    std::uint32_t retries = 0;
    std::optional<Verdict> verdict;
  };

  // Returns what `work` does, or `after_retry` if it failed and will be tried again.
  template <typename Work>
  bool Guarded(const Work& work, bool after_retry);
  bool ReadAndPlan();
  bool StopsBefore(const Record& record);
  [[nodiscard]] bool IsAlone() const { return caution_ && caution_->in_order; }
  void CheckTrailIdentity();
  void ForgetTarget();
  // The same, but for a recent list of its tables, since thousands may have changed at once.
  void ForgetDescriptions();

  // In applier_records.cc.
  void Take(const BeginRecord& begin);
  [[nodiscard]] std::optional<Verdict> VerdictOn(Csn csn);
  void WaitUntil(Timestamp due);
  // Returns false if the change was committed by an earlier run, or is passed over.
  [[nodiscard]] bool StartChange();
  void Take(const RowRecord& row);
  void TakeCascaded(const RowRecord& row);
  void Take(const TruncateRecord& truncate);
  void Take(const CommitRecord& commit);
  void Take(const HeartbeatRecord& heartbeat);

  // In applier_commits.cc.
  [[nodiscard]] std::size_t LongestPlanBytes() const;
  // Call between transactions.
  void SendIfDue();
  bool CommitWhenTargetIsFree();
  void CommitAll();
  [[nodiscard]] bool HasUnfinishedWork() const;
  [[nodiscard]] BackgroundWriter::Size BatchSize() const;
  void Send(bool commit);

  // In applier_ddl.cc.
  void Take(const DdlRecord& change);
  // As part of the present change.
  void Alter(const Ddl& ddl);
  void TakeEcho(const Ddl& ddl);
  void PrepareToAlter();
  void FinishLoadRecords();
  void GoOnIfLoadHasEnded();

  // In applier_publishing.cc.
  void NoteUnpublished(const Ddl& ddl);

  // In applier_drift.cc. `empties`: the present change is a TRUNCATE of the whole table.
  void Meet(const TableSchema& source, bool empties);
  void TakeNotice(const Ddl& ddl);
  void Heed(const TableNotice& notice);
  void ReloadWithoutPartition(const TableSchema& source);
  void FollowDrift(const TableSchema& source, std::span<const DriftWatch::Step> steps);

  // In applier_retry.cc.
  void Retry(const Error& error);
  [[nodiscard]] std::uint64_t FailedTransactions() const;
  // Returns whether the same batch may succeed if it is written in another way.
  [[nodiscard]] bool TryAnotherWay(const Error& error);
  void Obey(const Verdict& verdict);
  void WaitToRetry(const Verdict& verdict);
  [[nodiscard]] Error Final(const Error& error);
  // Its ordinal, or 0.
  [[nodiscard]] std::uint64_t FailedChange(const Error& error);

  TrailReader& trail_;
  Setup setup_;
  Log& log_;
  // Where the records read so far end, as of the last transaction boundary.
  Checkpoint read_;
  // Where this run began to read.
  TrailPosition start_;
  // Of the last commit or heartbeat.
  Timestamp source_time_;
  Csn latest_csn_;
  std::size_t plans_per_commit_;
  ChangeTracker tracker_;
  SqlCalls calls_;
  OpenBatch batch_;
  Mapper mapper_;
  PathGuard paths_;
  ChangeRouter router_;
  Cascades cascades_{mapper_, batch_};
  LoadBook book_{setup_.key, setup_.loads, setup_.cut_offs, setup_.settings->loads_new_tables};
  DdlRouter ddl_router_{{*setup_.settings, setup_.key, mapper_, batch_, book_, *setup_.monitor,
                         log_, router_, tracker_.Process(), paths_}};
  DriftWatch drift_{{setup_.drift,
                     {*setup_.settings, tracker_.Process(), calls_, log_},
                     setup_.key,
                     mapper_,
                     batch_,
                     book_}};
  RecordBatch input_;
  std::optional<BeginRecord> open_;
  bool open_is_skipped_ = false;
  // Since the last commit that was sent; both count an open transaction's share.
  std::uint64_t transactions_ = 0;
  std::uint64_t operations_ = 0;
  std::size_t full_plans_ = 0;
  // The last that were sent, which may yet fail.
  std::deque<SentCommit> sent_;
  // Of the last row in this transaction.
  const TableSchema* last_schema_ = nullptr;
  std::optional<Csn> stop_after_;
  // A transaction that must wait for a load.
  std::optional<Csn> awaits_load_at_;
  // The next transaction lies past the first of those, or is the second.
  bool is_at_stop_ = false;

  bool commit_due_ = false;
  // The last commit was a large one, which need not be on disk yet.
  bool sync_due_ = false;
  std::optional<Caution> caution_;
  Suspect suspect_;
};

}  // namespace trailgate
