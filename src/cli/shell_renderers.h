#pragma once

#include <span>

#include "cli/renderer.h"

namespace trailgate {

// For the views of the commands that need neither a group nor a database.
[[nodiscard]] std::span<const Renderer> ShellRenderers();

}  // namespace trailgate
