#pragma once

#include <span>

#include "cli/renderer.h"

namespace trailgate {

// For the views of the credential store, keys and encrypted passwords.
[[nodiscard]] std::span<const Renderer> SecretRenderers();

}  // namespace trailgate
