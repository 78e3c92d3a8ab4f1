#pragma once

#include <span>

#include "admin/command.h"

namespace trailgate {

[[nodiscard]] std::span<const Command> SnapshotCommands();

}  // namespace trailgate
