#pragma once

#include "params/draft.h"
#include "syntax/cursor.h"

// The parameters that choose changes by who wrote them. Each reader starts at its keyword.
namespace trailgate {

void ReadExcludedTag(Cursor& statement, Draft& draft);
void ReadFilterTable(Cursor& statement, Draft& draft);

// SETTAG is the one option that has an effect.
void ReadDbOptions(Cursor& statement, Draft& draft);

}  // namespace trailgate
