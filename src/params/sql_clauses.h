#pragma once

#include "params/draft.h"
#include "syntax/cursor.h"

// SQLEXEC.
namespace trailgate {

// The option of TABLE and MAP, after its keyword.
void ParseLookup(Cursor& statement, TableRule& rule, Draft& draft);

// The statement, from its keyword on.
void ReadStandaloneSql(Cursor& statement, Draft& draft);

}  // namespace trailgate
