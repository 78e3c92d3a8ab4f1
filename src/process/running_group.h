#pragma once

#include "base/log.h"
#include "home/group.h"
#include "home/monitor.h"
#include "params/settings.h"
#include "process/run_group.h"

namespace trailgate {

// A group whose lock this process holds.
struct RunningGroup {
  Group group;
  GroupSettings settings;
  RunOptions options;
  // Replaced by a reload. Events that have fired may still point into them.
  std::vector<std::vector<TableRule>> former_rules;
};

void RunExtract(RunningGroup& running, Monitor& monitor, Log& log);
void RunReplicat(RunningGroup& running, Monitor& monitor, Log& log);

}  // namespace trailgate
