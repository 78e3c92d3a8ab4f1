#pragma once

#include "syntax/cursor.h"
#include "syntax/expression.h"

namespace trailgate {

// No parsed expression is deeper than this, so passes over one may recurse.
inline constexpr int kMaxExpressionDepth = 200;

// Reads one expression, and stops before the first token that cannot continue it.
//
// A run of one operator, such as a OR b OR c, is one node whose operands combine from the left.
// != becomes <>, BEFORE.col becomes @BEFORE(col), [schema.]id.col is the operator ".", and
// @PRESENT, @ABSENT and @NULL are calls without operands.
[[nodiscard]] Expression ParseExpression(Cursor& cursor);

}  // namespace trailgate
