#pragma once

#include <span>
#include <string>

#include "admin/command.h"
#include "home/status.h"

namespace trailgate {

[[nodiscard]] std::span<const Command> StartCommands();

// Waits until the run has passed the checks of its start, and throws the cause if it has failed
// them. Returns its status then, which is STARTING if it is waiting for something or is slow.
Status AwaitStart(const std::string& name);

}  // namespace trailgate
