#pragma once

#include <span>

#include "admin/command.h"

// The commands that remove groups, with what their databases hold for them.
namespace trailgate {

[[nodiscard]] std::span<const Command> DeleteCommands();

}  // namespace trailgate
