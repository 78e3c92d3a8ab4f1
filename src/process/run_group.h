#pragma once

#include <string_view>

namespace trailgate {

struct RunOptions {
  // End once everything committed before the start is durable in the group's output.
  bool until_caught_up = false;
  // Replicat: print what it would write, up to the end of the trail, and change nothing.
  bool dry_run = false;
};

// Runs an Extract or a Replicat of the current home until it is stopped or has caught up.
// Lost connections are retried; any other failure is recorded in its report, and thrown.
void RunGroup(std::string_view name, const RunOptions& options);

}  // namespace trailgate
