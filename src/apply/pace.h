#pragma once

#include <cstdint>
#include <optional>

#include "apply/write_job.h"
#include "base/clock.h"
#include "base/log.h"

namespace trailgate {

// What a Replicat has learnt from its batches: how large the next should be, and how bold. It
// outlasts a connection, since a deadlock that the target breaks ends one.
class Pace {
 public:
  struct Work {
    // Of the whole batch.
    std::uint64_t operations = 0;
    // The job wrote all of those.
    bool is_whole = false;
  };

  void Note(const JobOutcome& outcome, Work work, bool has_overlapped);

  // About how many changes make a batch that is long beside its commit, and short beside a backlog.
  [[nodiscard]] std::uint64_t BatchOperations() const { return batch_operations_; }

  // Even the quickest commit has been slow.
  [[nodiscard]] bool IsDistant() const;

  // Writing ahead has failed lately.
  [[nodiscard]] bool IsCautious() const { return !caution_end_.Passed(); }

  // Has the next batches written one at a time, so that the same clash cannot come again.
  void TakeTurns();
  [[nodiscard]] bool IsTakingTurns() const { return batches_in_turn_ > 0; }

  // Tells what the batches since the last report have done, if any overlapped.
  void Report(Log& log);
  void ReportIfDue(Log& log);

 private:
  static constexpr std::uint64_t kFirstBatchOperations = 8;
  static constexpr std::chrono::seconds kTimeBetweenReports{60};

  struct Figures {
    std::uint64_t batches = 0;
    std::uint64_t overlapped = 0;
    std::uint64_t refused = 0;
    std::uint64_t in_the_way = 0;
    std::chrono::duration<double> writing{};
    std::chrono::duration<double> waiting{};
  };

  std::uint64_t batch_operations_ = kFirstBatchOperations;
  std::optional<SteadyClock::duration> quickest_commit_;
  Deadline caution_end_;
  std::uint64_t batches_in_turn_ = 0;
  Figures figures_;
  Deadline next_report_{kTimeBetweenReports};
};

}  // namespace trailgate
