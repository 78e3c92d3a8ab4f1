#pragma once

#include <span>

#include "admin/command.h"

namespace trailgate {

// ADD TABLE and RELOAD TABLE.
[[nodiscard]] std::span<const Command> TableCommands();

}  // namespace trailgate
