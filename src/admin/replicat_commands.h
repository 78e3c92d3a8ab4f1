#pragma once

#include <span>

#include "admin/command.h"

// The commands that set up a Replicat.
namespace trailgate {

[[nodiscard]] std::span<const Command> ReplicatCommands();

}  // namespace trailgate
