#pragma once

#include <string>

#include "syntax/token.h"

namespace trailgate {

// The text of a name or literal with \uXXXX, \xHH, \ooo and \\ replaced. Any other backslash stays.
[[nodiscard]] std::string Unescaped(const Token& token);

}  // namespace trailgate
