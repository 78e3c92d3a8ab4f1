#pragma once

#include <span>

#include "admin/command.h"

// The commands that change a stopped group.
namespace trailgate {

[[nodiscard]] std::span<const Command> AlterCommands();

}  // namespace trailgate
