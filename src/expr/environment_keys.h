#pragma once

#include <span>
#include <string_view>

#include "expr/call.h"

namespace trailgate {

struct EnvironmentKey {
  std::string_view category;
  // Empty for the category on its own.
  std::string_view name;
  NodePtr (*compile)(const Call& call) = nullptr;
};

// What @GETENV can tell, with the keys of one category side by side.
[[nodiscard]] std::span<const EnvironmentKey> EnvironmentKeys();

// The tokens that need no TOKENS clause. They have no category.
[[nodiscard]] std::span<const EnvironmentKey> BuiltInTokens();

}  // namespace trailgate
