#pragma once

#include <string_view>

#include "params/conflict_clauses.h"
#include "syntax/cursor.h"

// Each starts after its keyword.
namespace trailgate {

// For COMPARECOLS and GETBEFORECOLS.
[[nodiscard]] ColumnChoices ParseColumnChoices(Cursor& statement, std::string_view keyword);

void ParseResolveConflict(Cursor& statement, ConflictClauses& clauses);

}  // namespace trailgate
