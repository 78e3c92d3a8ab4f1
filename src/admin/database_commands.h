#pragma once

#include <span>

#include "admin/command.h"

// DBLOGIN, and the commands that act on its database alone.
namespace trailgate {

[[nodiscard]] std::span<const Command> DatabaseCommands();

}  // namespace trailgate
