#pragma once

#include <optional>
#include <vector>

#include "apply/open_batch.h"
#include "apply/path_guard.h"
#include "apply/verdict.h"
#include "mapping/event_effects.h"
#include "mapping/mapper.h"

namespace trailgate {

// Takes each change of a trail through the statements that fire for it, and into the batch.
class ChangeRouter {
 public:
  // All must outlive it.
  ChangeRouter(Mapper& mapper, SqlCalls& calls, OpenBatch& batch, PathGuard& paths,
               EventEffects& effects);

  // Each returns the number of rows that came of it. `starts_batch`: every earlier transaction has
  // been sent. Where an event needs that and it is not so, a row's result is empty.
  [[nodiscard]] std::optional<std::size_t> Route(const RowRecord& row, const ChangeContext& place,
                                                 bool starts_batch);
  [[nodiscard]] std::size_t Route(const TruncateRecord& truncate, const ChangeContext& place,
                                  bool starts_batch);

  // For an insert or update that the source has had from the target, and that is not applied.
  void RouteEcho(const RowRecord& row, const ChangeContext& place);

  // Returns whether the schema change that has fired them goes on.
  [[nodiscard]] bool ActOnDdl(std::span<const Event> events, const SourceChange& change,
                              bool starts_batch);

  // Call at the start of each transaction. It is discarded, excepted or ignored if `verdict` says
  // so.
  void Begin(std::optional<Verdict> verdict);
  [[nodiscard]] bool Obeys(const Verdict& verdict) const;

  // Whether a verdict on the transaction keeps this change from being applied.
  [[nodiscard]] bool LeavesOut(const ChangeContext& place) const {
    return verdict_ && (IsPassedOver(place) || !verdict_->What().keeps_event);
  }

  // The same, but never for the change whose event gave the verdict.
  [[nodiscard]] bool IsPassedOver(const ChangeContext& place) const;
  [[nodiscard]] bool IgnoresTransaction() const {
    return verdict_ && verdict_->What().kind == Verdict::Kind::kIgnore;
  }

  // Whether this transaction has made a call or fired an event, so that routing it again is not
  // free of effects.
  [[nodiscard]] bool HasActed() const { return has_acted_; }

  // The REPERROR rules of the statement that last gave a row.
  [[nodiscard]] std::span<const ErrorRule> LastErrorRules() const { return last_error_rules_; }

 private:
  enum class Next : std::uint8_t { kGoOn, kEndChange, kCommitEarlier };

  struct Pending {
    BoundMap* bound = nullptr;
    MappedRow row;
  };

  [[nodiscard]] Next MapRow(BoundMap& bound, const SourceChange& change, bool starts_batch);
  void ShowPendingToCalls(const TableMap& map, const SourceChange& change);
  void PlanPending(const SourceChange& change);
  [[nodiscard]] Next Act(BoundMap& bound, const SourceChange& change, bool starts_batch);
  // Returns false, having done nothing, if earlier transactions must be committed first.
  [[nodiscard]] bool Perform(const Event& event, const SourceChange& change, bool starts_batch);
  void Skip(const EventActions& actions, const SourceChange& change);
  void EnterPaths(const TruncateRecord& truncate);
  void AddTruncate(BoundMap& bound, const TruncatedTable& table, const SourceChange& change,
                   TruncateStep& step);
  void PassOver(const SourceChange& change, const Verdict& verdict);
  void PassOverIn(BoundMap& bound, const SourceChange& change, const Verdict& verdict);

  Mapper& mapper_;
  SqlCalls& calls_;
  OpenBatch& batch_;
  PathGuard& paths_;
  EventEffects& effects_;
  std::optional<Verdict> verdict_;
  bool has_acted_ = false;
  std::span<const ErrorRule> last_error_rules_;

  // Of the current change.
  std::vector<Pending> pending_;
  std::vector<std::pair<BoundMap*, ChangeFailure>> failures_;
  std::size_t events_ = 0;
  std::size_t rows_ = 0;
};

}  // namespace trailgate
