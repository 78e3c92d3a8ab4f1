#pragma once

#include <span>

#include "admin/command.h"

// The commands that need neither a group nor a database.
namespace trailgate {

[[nodiscard]] std::span<const Command> ShellCommands();

}  // namespace trailgate
