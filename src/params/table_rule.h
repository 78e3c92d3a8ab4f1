#pragma once

#include "params/draft.h"
#include "syntax/cursor.h"

namespace trailgate {

// Reads a TABLE or MAP statement, from its keyword on.
void ReadTableRule(Cursor& statement, Draft& draft);

}  // namespace trailgate
