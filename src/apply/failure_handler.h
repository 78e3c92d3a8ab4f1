#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "apply/conflict_log.h"
#include "apply/early_changes.h"
#include "apply/planner.h"
#include "apply/sifter.h"
#include "apply/tally.h"
#include "home/discard_file.h"
#include "mapping/describe_change.h"

namespace trailgate {

class LockedRows;

// Thrown when collisions are too many to settle one by one.
class ManyCollisions : public Error {
 public:
  ManyCollisions() : Error(ErrorCode::kRowRefused, "many changes collide") {}
};

// Thrown before a change is given up on a description of its target that may be out of date.
class TargetInDoubt : public Error {
 public:
  TargetInDoubt() : Error(ErrorCode::kRowRefused, "the target may have been altered") {}
};

// Thrown at a change that only its row on the target can show to be right or wrong.
class NeedsCare : public Error {
 public:
  NeedsCare() : Error(ErrorCode::kRowRefused, "a change may break its conflict rules") {}
};

// One policy for conflicts, collisions and REPERROR. All rows reach the planner through it.
//
// Normally it only passes them on, and a refusal fails the whole batch. That batch is then read
// again with care: each row is remembered as it was before folding, so that the changes behind a
// refused write can be tried, and settled, one at a time. What concerns a whole transaction is
// thrown as a Verdict.
class FailureHandler {
 public:
  FailureHandler(const Target& target, Planner& planner, Tally& tally, DiscardFile& discards);

  [[nodiscard]] bool IsCareful() const { return careful_; }

  [[nodiscard]] bool MustWriteAtOnce() const { return must_write_at_once_; }
  [[nodiscard]] std::size_t Bytes() const {
    return (losses_.size() * kBytesPerLoss) + (careful_ ? journal_.size() * kBytesPerEntry : 0);
  }

  // Rows reach the planner only once they have been judged, which WritePlanned() does.
  [[nodiscard]] bool HoldsRowsBack() const { return careful_ && conflict_log_.IsOpen(); }

  // Call first, between transactions. Conflict rules act only after it. `way_back_seen` says what
  // the changes that have come back show of a source table.
  void ExpectConflicts(Target& target, const GroupSettings& settings, const CheckpointKey& key,
                       std::function<WayBack(const TableName&)> way_back_seen);

  // Call for each echo: a change that the source has had from another site, and that is not
  // applied. Throws as CheckEarlierConflicts() does.
  void NoteEcho(const TableName& source, const std::optional<std::string>& shared_stance);
  // Whether an echo could be that of a row which has lost a conflict here, and so is for
  // PlanEcho().
  [[nodiscard]] bool HasLosers() const {
    return !conflict_log_.IsEmpty() || (HoldsRowsBack() && !journal_.empty());
  }
  void PlanEcho(BoundMap& bound, const SourceChange& change, const MappedRow& row);

  // As EarlyChanges::TakeCheck().
  [[nodiscard]] std::function<void(Target&)> TakeLastCheck() { return early_changes_.TakeCheck(); }

  // Call these between target transactions.
  void Heed(const Overtaken& overtaken) { conflict_log_.Adopt(overtaken.Memories()); }
  void DoubtTarget() { trusts_target_ = false; }
  void TakeCare();
  void AfterCommit();
  // For a while, has collisions settled by writes that cannot meet any, and so are not counted.
  void PreventCollisions();

  // Call straight after the map has made `row`.
  void Plan(BoundMap& bound, const SourceChange& change, const MappedRow& row);

  void OnMappingFailure(BoundMap& bound, const SourceChange& change, const ChangeFailure& failure);

  // `row` may be null.
  void Discard(BoundMap& bound, const SourceChange& change, const MappedRow* row,
               const ChangeFailure* failure);
  // To the exceptions table, or as DEFAULT2 says.
  void Except(BoundMap& bound, const SourceChange& change, const MappedRow* row,
              const ChangeFailure& failure);

  // While it is careful, this takes the planner's plan and writes it.
  void WritePlanned(Target& target);

  // The transaction has been rolled back, and the target is being described anew.
  void Forget();

 private:
  static constexpr std::size_t kBytesPerLoss = 2000;
  static constexpr std::size_t kBytesPerEntry = 1000;

  struct Entry {
    BoundMap* bound = nullptr;
    SourceChange change;
    // Empty if it could not be mapped.
    std::optional<MappedRow> row;
    bool is_whole = false;
    // For a row of an exceptions table: the MAP that failed.
    BoundMap* failed = nullptr;
    // From PlanEcho().
    bool is_echo = false;
  };

  // A change that is not applied. These wait to be put back into trail order.
  struct Loss {
    std::uint32_t origin = 0;
    ChangeFailure failure;
    ErrorRule::Response response = ErrorRule::Response::kDiscard;
  };

  using Judgements = std::vector<Judgement>;

  void Plan(Entry entry);
  [[nodiscard]] MappedRow RowToPlan(const BoundMap& bound, const MappedRow& row,
                                    bool is_whole) const;
  // Counts the row, or else returns why it cannot be published.
  [[nodiscard]] std::optional<ChangeFailure> TryToPublish(BoundMap& bound,
                                                          const SourceChange& change,
                                                          const MappedRow& row);
  void PublishExceptions(BoundMap& bound, const SourceChange& change,
                         std::span<const MappedRow> rows, const ChangeFailure& failure);
  // Returns its origin.
  std::uint32_t Remember(const Entry& entry);
  void WriteAlone(Target& target, std::uint32_t origin, Storage& storage);
  void OnFailure(std::uint32_t origin, const ChangeFailure& failure);
  void Settle(const Entry& entry, const ChangeFailure& failure, ErrorRule::Response response);
  void SettleWithoutException(BoundMap& bound, const SourceChange& change, const MappedRow* row,
                              const ChangeFailure& failure);

  // In failure_handler_conflicts.cc. A run is the journal's entries from `first` up to `end`.
  [[nodiscard]] const ConflictRules* ConflictRulesOf(const BoundMap& bound) const;
  [[nodiscard]] ConflictLink LinkOf(const TableName& source) const;
  [[nodiscard]] ConflictLink LinkOf(const ConflictRules& rules) const;
  [[nodiscard]] bool MeetsHazard(const ConflictRules& rules, const MappedRow& row,
                                 bool is_echo) const;
  void NoteFreedKey(const ConflictRules& rules, const MappedRow& row);
  void PlanGuarded(const ConflictRules& rules, const MappedRow& row);
  void WriteJournal(Target& target, Storage& storage);
  [[nodiscard]] WayBack WayBackFrom(Target& target, const BoundMap& bound);
  // `fresh` has what the run's earlier changes are about to have the log remember, or forget.
  [[nodiscard]] Judgement JudgeEntry(Target& target, const Entry& entry, LockedRows& rows,
                                     absl::flat_hash_map<std::uint64_t, bool>& fresh,
                                     Storage& storage);
  // Empty if the run must be split, which one of a single change never must.
  [[nodiscard]] std::optional<Judgements> JudgeRun(Target& target, std::size_t first,
                                                   std::size_t end, Storage& storage);
  // Writes all of the run, or nothing.
  [[nodiscard]] bool TryRun(Target& target, std::size_t first, std::size_t end);
  void ResolveAlone(Target& target, std::uint32_t origin, Storage& storage);
  void Account(std::uint32_t origin, const Judgement& judgement);

  const Target& renderer_;
  Planner& planner_;
  Tally& tally_;
  DiscardFile& discards_;
  bool careful_ = false;
  bool must_write_at_once_ = false;
  bool trusts_target_ = true;
  Deadline trust_end_;
  bool prevents_collisions_ = false;
  Deadline prevention_end_;
  // Since the first plan that began after the last `recount_`.
  std::size_t collisions_ = 0;
  Deadline recount_;
  Sifter sifter_;
  // An origin is one more than a place in this.
  std::vector<Entry> journal_;
  std::vector<Loss> losses_;
  ConflictLog conflict_log_;
  EarlyChanges early_changes_;
  std::function<WayBack(const TableName&)> way_back_seen_;
  // By source table, as of its last echo.
  std::map<TableName, std::string> shared_stances_;
  // As of the open transaction.
  std::map<TableName, WayBack> ways_back_;
  // Tables that lately had none, so that a ranking column may fall without a second look.
  std::map<TableName, Deadline> one_way_until_;
  // For ConflictRules::Guarded().
  std::vector<Value> guard_;
};

}  // namespace trailgate
