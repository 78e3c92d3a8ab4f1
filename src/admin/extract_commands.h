#pragma once

#include <span>

#include "admin/command.h"

// The commands that set up an Extract.
namespace trailgate {

[[nodiscard]] std::span<const Command> ExtractCommands();

}  // namespace trailgate
