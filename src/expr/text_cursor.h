#pragma once

#include <string_view>

#include "syntax/cursor.h"

namespace trailgate {

// The tokens of text that stands outside any statement. `start` is the place of its first
// character.
[[nodiscard]] Cursor TextCursor(std::string_view text, Location start);

}  // namespace trailgate
