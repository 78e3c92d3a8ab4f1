#pragma once

#include <optional>

#include "params/draft.h"
#include "params/parameter.h"
#include "syntax/cursor.h"

namespace trailgate {

// Reads a TABLE or MAP statement, from its keyword on.
void ReadTableRule(Cursor& statement, Draft& draft);

// Whether `token` names an option of such a statement, built or not.
[[nodiscard]] bool IsTableOption(const Token& token);

// Such an option, as if it were a parameter; empty if `token` names none.
[[nodiscard]] std::optional<Parameter> DescribeTableOption(const Token& token);

}  // namespace trailgate
