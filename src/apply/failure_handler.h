#pragma once

#include <optional>
#include <vector>

#include "apply/planner.h"
#include "apply/sifter.h"
#include "apply/tally.h"
#include "home/discard_file.h"
#include "mapping/describe_change.h"

namespace trailgate {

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

// One policy for collisions and REPERROR. All rows reach the planner through it.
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
  [[nodiscard]] std::size_t Bytes() const { return losses_.size() * kBytesPerLoss; }

  // Call these between target transactions.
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

  struct Entry {
    BoundMap* bound = nullptr;
    SourceChange change;
    // Empty if it could not be mapped.
    std::optional<MappedRow> row;
    bool is_whole = false;
    // For a row of an exceptions table: the MAP that failed.
    BoundMap* failed = nullptr;
  };

  // A change that is not applied. These wait to be put back into trail order.
  struct Loss {
    std::uint32_t origin = 0;
    ChangeFailure failure;
    ErrorRule::Response response = ErrorRule::Response::kDiscard;
  };

  void Plan(Entry entry);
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
  std::size_t collisions_ = 0;
  Sifter sifter_;
  // An origin is one more than a place in this.
  std::vector<Entry> journal_;
  std::vector<Loss> losses_;
};

}  // namespace trailgate
