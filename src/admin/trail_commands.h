#pragma once

#include <span>

#include "admin/command.h"

// The commands that give an Extract its trails, and take them away.
namespace trailgate {

[[nodiscard]] std::span<const Command> TrailCommands();

}  // namespace trailgate
