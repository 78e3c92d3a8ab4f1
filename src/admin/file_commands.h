#pragma once

#include <span>

#include "admin/command.h"

// The commands that show and edit the home's files.
namespace trailgate {

[[nodiscard]] std::span<const Command> FileCommands();

}  // namespace trailgate
