#pragma once

#include <span>
#include <string>
#include <string_view>

#include "admin/command.h"
#include "home/status.h"

namespace trailgate {

[[nodiscard]] std::span<const Command> StopCommands();

// Returns once the process has ended, or false if none was running. `request` is STOP or FORCESTOP.
bool StopProcess(const std::string& name, std::string_view request);

void StopGroup(const Request& request, const GroupStatus& group, bool forced);

}  // namespace trailgate
