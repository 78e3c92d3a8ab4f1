#pragma once

#include "params/draft.h"
#include "syntax/cursor.h"

// EVENTACTIONS.
namespace trailgate {

// Starts after the keyword.
[[nodiscard]] EventActions ParseEventActions(Cursor& statement, Draft& draft);

}  // namespace trailgate
