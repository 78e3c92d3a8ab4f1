#pragma once

#include <span>

#include "cli/renderer.h"

namespace trailgate {

// For the views of ADD PEER and INFO PEER.
[[nodiscard]] std::span<const Renderer> PairingRenderers();

}  // namespace trailgate
