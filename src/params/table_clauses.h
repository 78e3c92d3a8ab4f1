#pragma once

#include "params/draft.h"
#include "params/rules.h"
#include "syntax/cursor.h"

// The bracketed options of TABLE and MAP. Each starts after its keyword. Mistakes in an expression
// that leave it readable go into `draft`.
namespace trailgate {

[[nodiscard]] ColumnMap ParseColumnMap(Cursor& statement, Draft& draft);
[[nodiscard]] std::vector<Assignment> ParseTokens(Cursor& statement, Draft& draft);
[[nodiscard]] Filter ParseWhere(Cursor& statement, Draft& draft);
[[nodiscard]] Filter ParseFilter(Cursor& statement, Draft& draft);

// A source logs the old key or the whole old row, so asking for more than the key asks for all.
void ParseBeforeColumns(Cursor& statement, Toggles& toggles);

}  // namespace trailgate
