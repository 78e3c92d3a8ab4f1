#pragma once

#include <span>

#include "admin/command.h"

// The commands that make and list the keys of trails and passwords.
namespace trailgate {

[[nodiscard]] std::span<const Command> KeyCommands();

}  // namespace trailgate
