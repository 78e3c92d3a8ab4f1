#pragma once

#include <span>

#include "admin/command.h"

// The commands that tell of the program itself.
namespace trailgate {

[[nodiscard]] std::span<const Command> HelpCommands();

}  // namespace trailgate
