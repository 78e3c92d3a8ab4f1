#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "home/monitor.h"
#include "model/group_kind.h"

namespace trailgate {

enum class RunState : std::uint8_t { kStopped, kStarting, kRunning, kAbended };

struct PastRun {
  Timestamp started;
  // For a run that was killed, its last sign of life.
  Timestamp ended;
  Csn csn = 0;
  RunState outcome = RunState::kStopped;
};

// What a group, or Manager, last said about itself. The default is that of one that has never run.
struct Status {
  // Group::id. Empty if nothing was recorded, or the record is unreadable.
  std::string group_id;
  // Counts the starts.
  std::uint32_t run = 0;
  RunState state = RunState::kStopped;
  // This run got as far as RUNNING.
  bool passed_start = false;
  pid_t pid = 0;
  Timestamp started;
  Timestamp published;

  Progress progress;
  // When `progress` last changed.
  Timestamp checkpointed;
  // Stands in for an unknown source time: the first start since the group was added or moved.
  Timestamp first_started;

  // Group::skip_through, as this run has it.
  Csn skip_through = 0;

  Activity activity = Activity::kWorking;
  // What it waits for, or why it abended. For a running Manager, its address and port.
  std::string detail;
  // Nobody wants this run restarted: it was told to end, or was only to catch up.
  bool dismissed = false;
  // The newest first.
  std::vector<PastRun> history;
};

[[nodiscard]] std::string_view ToString(RunState state);

[[nodiscard]] bool IsAlive(const Status& status);

// The age of the newest source moment up to which the group's output is complete.
[[nodiscard]] std::chrono::seconds LagOf(const Status& status, Timestamp now);

[[nodiscard]] std::chrono::seconds SinceCheckpoint(const Status& status, Timestamp now);

// Why it abended or delivers nothing, in one line; empty if all is well.
[[nodiscard]] std::string TroubleOf(const Status& status);

struct GroupStatus {
  GroupKind kind = GroupKind::kExtract;
  std::string name;
  Status status;
  bool is_task = false;
};

// Which groups a wildcard takes. A name without one takes a task too.
enum class Tasks : std::uint8_t { kWithout, kOnly, kWith };

// The groups whose name matches `pattern`: Extracts, then Replicats, each by name. It reads no
// group file, so it is quick, and a damaged one hides nothing.
[[nodiscard]] std::vector<GroupStatus> ListStatuses(std::optional<GroupKind> kind = std::nullopt,
                                                    const std::string& pattern = "*",
                                                    Tasks tasks = Tasks::kWithout);

}  // namespace trailgate
