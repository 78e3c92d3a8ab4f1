// When Applier ends a batch, and how it sends one.

#include <algorithm>
#include <utility>

#include "apply/applier.h"

namespace trailgate {
namespace {

// A transaction of ordinary size is not split between plans, even if it starts near the limit.
constexpr std::size_t kMostPlanOverrun = std::size_t{8} << 20;
constexpr std::size_t kLargePlanBytes = std::size_t{1} << 20;
// Each table and index takes a lock, and a PostgreSQL server has some thousands in all.
constexpr std::size_t kMostTablesInPlan = 3000;
// Rows that are written early for SQLEXEC are not folded, and a row's versions pile up until
// commit.
constexpr std::uint64_t kMostOperationsWrittenEarly = 2000;

}  // namespace

std::size_t Applier::LongestPlanBytes() const {
  return setup_.plan_bytes + std::min(2 * setup_.plan_bytes, kMostPlanOverrun);
}

void Applier::SendIfDue() {
  const bool enough_operations =
      batch_.Writer().IsEnough(operations_) ||
      operations_ >= setup_.settings->group_operations.value_or(
                         batch_.HasWrittenEarly() ? kMostOperationsWrittenEarly : UINT64_MAX);
  const bool enough_transactions =
      caution_ && transactions_ >= std::min(caution_->per_commit, caution_->transactions_left);
  const bool is_full =
      batch_.Bytes() >= setup_.plan_bytes || batch_.Plans().TableCount() >= kMostTablesInPlan;
  const bool enough_plans = is_full && ++full_plans_ >= plans_per_commit_;
  if (commit_due_ || enough_operations || enough_transactions || enough_plans) {
    Send(true);
  } else if (is_full) {
    Send(false);
    commit_due_ = false;
  }
}

// While the target is busy, whatever arrives can still join this batch at no cost in delay.
bool Applier::CommitWhenTargetIsFree() {
  if (!batch_.Writer().WaitForRoom(open_ ? BackgroundWriter::Size() : BatchSize(),
                                   Milliseconds(1))) {
    return true;
  }
  if (open_ || !HasUnfinishedWork()) {
    return false;
  }
  Send(true);
  batch_.Failures().DoubtTarget();
  return true;
}

void Applier::CommitAll() {
  while (HasUnfinishedWork()) {
    Send(true);
  }
  batch_.Writer().Wait();
}

bool Applier::HasUnfinishedWork() const {
  return transactions_ > 0 || commit_due_ || sync_due_;
}

BackgroundWriter::Size Applier::BatchSize() const {
  return {operations_, setup_.settings->fold && !caution_ &&
                           batch_.Bytes() >= std::min(setup_.plan_bytes / 4, kLargePlanBytes)};
}

void Applier::Send(bool commit) {
  paths_.SendClaims();
  if (commit) {
    drift_.Save();
  }
  sync_due_ = batch_.Send(commit ? std::optional(read_) : std::nullopt, source_time_, BatchSize());
  // A target transaction that has been written to should not stay open longer than it must.
  commit_due_ = !commit;
  if (!commit) {
    return;
  }
  operations_ = 0;
  full_plans_ = 0;
  const std::uint64_t sent = std::exchange(transactions_, 0);
  sent_.push_back({read_.position, read_.changes_applied, sent});
  if (sent_.size() > batch_.Writer().MostUnderWay()) {
    sent_.pop_front();
  }
  if (caution_) {
    batch_.Writer().Wait();
    caution_->transactions_left -= std::min(caution_->transactions_left, sent);
    if (caution_->transactions_left == 0) {
      caution_.reset();
      batch_.Plans().Reset(false);
    }
  }
  batch_.Plans().ResumeFoldingIfDue();
}

}  // namespace trailgate
