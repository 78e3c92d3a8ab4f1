#pragma once

#include <span>
#include <string>

namespace trailgate {

inline constexpr int kExitSuccess = 0;
inline constexpr int kExitFailure = 1;
inline constexpr int kExitUsage = 2;

// Does what the command line says, and returns the exit status. `words` lacks the program's name.
[[nodiscard]] int RunProgram(std::span<const std::string> words);

}  // namespace trailgate
