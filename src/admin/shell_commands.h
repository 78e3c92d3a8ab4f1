#pragma once

#include <span>

#include "admin/command.h"

// The commands that act on the shell in which they are typed.
namespace trailgate {

[[nodiscard]] std::span<const Command> ShellCommands();

}  // namespace trailgate
