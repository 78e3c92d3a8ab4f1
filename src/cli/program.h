#pragma once

#include <span>
#include <string>
#include <string_view>

namespace trailgate {

inline constexpr int kExitSuccess = 0;
inline constexpr int kExitFailure = 1;
inline constexpr int kExitUsage = 2;

// Does what the command line says, and returns the exit status. `words` lacks the program's name,
// which is `program`: the installed links differ by it.
[[nodiscard]] int RunProgram(std::span<const std::string> words,
                             std::string_view program = "trailgate");

}  // namespace trailgate
