#pragma once

#include "cli/arguments.h"
#include "cli/words.h"

// `trailgate verify`.
namespace trailgate {

// Any failure means that it could not tell.
inline constexpr int kExitUnknown = 2;

void ParseVerify(Words words, Arguments& arguments);

// In the current home. Returns the exit status.
[[nodiscard]] int RunVerifyCommand(const Arguments& arguments);

}  // namespace trailgate
