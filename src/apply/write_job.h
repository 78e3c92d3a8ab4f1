#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <optional>

#include "apply/footprint.h"
#include "db/target.h"

namespace trailgate {

// Where the end of a target transaction is recorded.
struct Committer {
  const CheckpointKey* key = nullptr;
  // If set, it commits the writes, and the checkpoint is left alone.
  std::function<void(Target&, const Checkpoint& reached)> ledger;
};

// How one job went.
struct JobOutcome {
  SteadyClock::duration writing{};
  // For earlier batches to commit.
  SteadyClock::duration waiting{};
  std::optional<SteadyClock::duration> committing;
  // What it wrote ahead of its turn was rolled back, and written again.
  enum class Setback : std::uint8_t { kNone, kRefused, kInTheWay } setback = Setback::kNone;
};

// One plan, on one connection.
struct WriteJob {
  struct Ending {
    const Committer* committer = nullptr;
    Checkpoint expected;
    Checkpoint next;
    bool is_lazy = false;
    // Called on the thread that has committed it, before the next batch commits.
    std::function<void(const Checkpoint&)> done;
  };

  Target* target = nullptr;
  BatchNumber number = 0;
  WritePlan plan;
  // The batches just before it that are still under way, oldest first. If there are any, the plan
  // is a whole transaction, and `stages` has the same rows.
  std::deque<std::shared_future<JobOutcome>> earlier;
  Stages stages;
  std::optional<Ending> ending;
};

// Writes each stage as soon as it may, and commits after all earlier batches. It fails with any of
// those. A refusal is thrown only once the plan has been refused in its own order and turn.
[[nodiscard]] JobOutcome RunJob(WriteJob job);

}  // namespace trailgate
