#pragma once

#include <span>
#include <string>

#include "base/error.h"

// Reading a command line from left to right.
namespace trailgate {

using Words = std::span<const std::string>;

[[nodiscard]] Error UsageError(const std::string& cause);
[[nodiscard]] Error UnexpectedWord(const std::string& word);

// `words` is not empty.
const std::string& TakeWord(Words& words);

const std::string& TakeValue(Words& words, const std::string& option);

}  // namespace trailgate
