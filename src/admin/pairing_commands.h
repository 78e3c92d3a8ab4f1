#pragma once

#include <span>

#include "admin/command.h"

// The commands that say which other homes this one exchanges trails with.
namespace trailgate {

[[nodiscard]] std::span<const Command> PairingCommands();

}  // namespace trailgate
