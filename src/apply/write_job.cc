// A batch that writes ahead of its turn holds locks while it waits for earlier ones. If one of
// those needs such a lock, or is queued behind somebody who does, the database sees no cycle: one
// of its edges is in this process. So a batch that waits asks whether it is in anybody's way, and
// then gives up its locks. The oldest batch never waits here, and so always gets on.

#include "apply/write_job.h"

#include <iterator>
#include <utility>

#include "apply/refused_write.h"

namespace trailgate {
namespace {

constexpr Milliseconds kTimeBetweenLooks{250};
// For the waits that a target cannot show.
constexpr std::chrono::seconds kLongestOverlap{10};

// Adds its own lifetime to a total.
class Stopwatch {
 public:
  explicit Stopwatch(SteadyClock::duration& total) : total_(total) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { total_ += SteadyClock::now() - start_; }

 private:
  SteadyClock::duration& total_;
  SteadyClock::time_point start_ = SteadyClock::now();
};

class JobRunner {
 public:
  explicit JobRunner(WriteJob& job) : job_(job), target_(*job.target) {}

  JobOutcome Run() {
    target_.Mark(job_.plan.mark);
    if (job_.earlier.empty() || !TryInStages()) {
      WriteInTurn();
    }
    if (job_.plan.last_check) {
      job_.plan.last_check(target_);
    }
    if (job_.ending) {
      Commit(*job_.ending);
    }
    return outcome_;
  }

  [[nodiscard]] bool HasEarlierFailed() const { return has_earlier_failed_; }

 private:
  // Returns false if nothing is written after all.
  bool TryInStages() {
    std::vector<WriteStep> in_order = std::exchange(job_.plan.steps, {});
    outcome_.setback = WriteStages();
    if (outcome_.setback == JobOutcome::Setback::kNone) {
      return true;
    }
    target_.Rollback();
    job_.plan.steps = std::move(in_order);
    outcome_.writing = {};
    holds_locks_ = false;
    return false;
  }

  JobOutcome::Setback WriteStages() {
    while (true) {
      TakeReadyStages();
      const bool is_last = job_.earlier.empty();
      if (is_last || !job_.plan.steps.empty()) {
        if (Write()) {
          return JobOutcome::Setback::kRefused;
        }
        if (is_last) {
          return JobOutcome::Setback::kNone;
        }
      } else if (!AwaitOldest()) {
        return JobOutcome::Setback::kInTheWay;
      }
    }
  }

  // Makes them the steps of the plan.
  void TakeReadyStages() {
    while (!job_.earlier.empty() && HasOldestEnded(Milliseconds(0))) {
      PassOldest();
    }
    const BatchNumber committed = job_.number - job_.earlier.size() - 1;
    job_.plan.steps.clear();
    while (!job_.stages.empty() && job_.stages.begin()->first <= committed) {
      std::ranges::move(job_.stages.begin()->second, std::back_inserter(job_.plan.steps));
      job_.stages.erase(job_.stages.begin());
    }
  }

  void WriteInTurn() {
    while (!job_.earlier.empty()) {
      const Stopwatch stopwatch(outcome_.waiting);
      PassOldest();
    }
    if (const std::optional<Refusal> refusal = Write()) {
      throw RefusedWrite(job_.plan, *refusal);
    }
  }

  std::optional<Refusal> Write() {
    const Stopwatch stopwatch(outcome_.writing);
    holds_locks_ = true;
    const std::optional<WriteJob::Ending>& ending = job_.ending;
    if (!job_.earlier.empty() || !ending || ending->committer->ledger) {
      return target_.Write(job_.plan);
    }
    return target_.WriteLast(
        job_.plan, {ending->committer->key, ending->expected, ending->next, ending->is_lazy});
  }

  [[nodiscard]] bool HasOldestEnded(Milliseconds timeout) const {
    return job_.earlier.front().wait_for(timeout) == std::future_status::ready;
  }

  // Returns false if it must give way.
  bool AwaitOldest() {
    const Stopwatch stopwatch(outcome_.waiting);
    const Deadline patience(kLongestOverlap);
    while (!HasOldestEnded(kTimeBetweenLooks)) {
      if (holds_locks_ && (patience.Passed() || target_.IsInTheWay())) {
        return false;
      }
    }
    return true;
  }

  void PassOldest() {
    try {
      job_.earlier.front().get();
    } catch (const Error&) {
      has_earlier_failed_ = true;
      throw;
    }
    job_.earlier.pop_front();
  }

  void Commit(const WriteJob::Ending& ending) {
    if (ending.is_lazy) {
      target_.AllowLazyCommit();
    }
    SteadyClock::duration committing{};
    if (ending.committer->ledger) {
      ending.committer->ledger(target_, ending.next);
    } else {
      const Stopwatch stopwatch(committing);
      target_.Commit(*ending.committer->key, ending.expected, ending.next);
    }
    outcome_.committing = committing;
    ending.done(ending.next);
  }

  WriteJob& job_;
  Target& target_;
  JobOutcome outcome_;
  bool holds_locks_ = false;
  bool has_earlier_failed_ = false;
};

}  // namespace

JobOutcome RunJob(WriteJob job) {
  JobRunner runner(job);
  try {
    return runner.Run();
  } catch (const Error& error) {
    // Other jobs may be waiting for this one's locks.
    const bool is_lost = error.Code() == ErrorCode::kUnavailable && !runner.HasEarlierFailed();
    if (!is_lost && error.Code() != ErrorCode::kStopped) {
      job.target->Rollback();
    }
    throw;
  } catch (const std::exception&) {
    job.target->Rollback();
    throw;
  }
}

}  // namespace trailgate
