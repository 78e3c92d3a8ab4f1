#pragma once

#include <span>
#include <vector>

#include "admin/command.h"
#include "home/status.h"

namespace trailgate {

[[nodiscard]] std::span<const Command> StatsCommands();

// Reads the options of STATS, and shows the statistics of each group.
void ShowStatistics(const Request& request, const std::vector<GroupStatus>& groups);

}  // namespace trailgate
