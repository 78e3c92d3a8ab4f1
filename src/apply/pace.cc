#include "apply/pace.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace trailgate {
namespace {

constexpr Milliseconds kBatchTime{200};
// A batch's round trips must stay a small part of its time, or batches would shrink without end.
constexpr int kCommitsPerBatchTime = 20;
constexpr Milliseconds kDistantCommit{2};
constexpr std::chrono::seconds kCautionTime{60};
constexpr std::uint64_t kBatchesInTurn = 8;

}  // namespace

void Pace::Note(const JobOutcome& outcome, Work work, bool has_overlapped) {
  figures_.writing += outcome.writing;
  figures_.waiting += outcome.waiting;
  if (!outcome.committing) {
    return;
  }
  ++figures_.batches;
  figures_.overlapped += has_overlapped ? 1 : 0;
  batches_in_turn_ -= batches_in_turn_ > 0 && !has_overlapped ? 1 : 0;
  const SteadyClock::duration quickest =
      std::min(*outcome.committing, quickest_commit_.value_or(*outcome.committing));
  quickest_commit_ = quickest;
  if (!work.is_whole) {
    // Such batches cannot overlap, so small ones would only cost commits.
    batch_operations_ = std::max(batch_operations_, 2 * work.operations);
  } else if (work.operations > 0 && outcome.writing.count() > 0) {
    const std::chrono::duration<double> wanted =
        std::max<SteadyClock::duration>(kBatchTime, kCommitsPerBatchTime * quickest);
    batch_operations_ = 1 + static_cast<std::uint64_t>(static_cast<double>(work.operations) *
                                                       (wanted / outcome.writing));
  }
  if (outcome.setback != JobOutcome::Setback::kNone) {
    caution_end_ = Deadline(kCautionTime);
  }
  if (outcome.setback == JobOutcome::Setback::kRefused) {
    ++figures_.refused;
  } else if (outcome.setback == JobOutcome::Setback::kInTheWay) {
    ++figures_.in_the_way;
    TakeTurns();
  }
}

bool Pace::IsDistant() const {
  return quickest_commit_ && *quickest_commit_ >= kDistantCommit;
}

void Pace::TakeTurns() {
  batches_in_turn_ = kBatchesInTurn;
}

void Pace::Report(Log& log) {
  next_report_ = Deadline(kTimeBetweenReports);
  const Figures figures = std::exchange(figures_, {});
  if (figures.overlapped > 0) {
    log.Info(fmt::format(
        "Parallel apply: {} of {} batches overlapped. Connections wrote for {:.1f} s, and waited "
        "{:.1f} s for earlier batches. Written again in turn: {} refused, {} in the way.",
        figures.overlapped, figures.batches, figures.writing.count(), figures.waiting.count(),
        figures.refused, figures.in_the_way));
  }
}

void Pace::ReportIfDue(Log& log) {
  if (next_report_.Passed()) {
    Report(log);
  }
}

}  // namespace trailgate
