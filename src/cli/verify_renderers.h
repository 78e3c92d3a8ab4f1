#pragma once

#include <span>

#include "cli/renderer.h"

namespace trailgate {

[[nodiscard]] std::span<const Renderer> VerifyRenderers();

}  // namespace trailgate
