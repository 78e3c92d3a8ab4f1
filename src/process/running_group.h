#pragma once

#include <string_view>

#include "base/log.h"
#include "home/control.h"
#include "home/group.h"
#include "params/settings.h"
#include "process/run_group.h"

namespace trailgate {

// Asks an Extract to answer once all that its source has committed so far is durable in its trail.
inline constexpr std::string_view kCatchUpRequest = "CATCH UP";
inline constexpr std::string_view kCaughtUpReply = "OK";

// A group whose lock this process holds.
struct RunningGroup {
  Group group;
  GroupSettings settings;
  RunOptions options;
};

void RunExtract(RunningGroup& running, ControlServer& control, Log& log);
void RunReplicat(RunningGroup& running, Log& log);

}  // namespace trailgate
