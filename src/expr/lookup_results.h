#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "syntax/expression.h"

// How `id.column` finds its SQLEXEC.
namespace trailgate {

// Every `id.column` in the expression, in written order.
[[nodiscard]] std::vector<const Expression*> LookupResultsIn(const Expression& expression);

// Which of `ids` such a part names, in any letter case. A procedure's schema may be left out on
// either side. Throws an Error placed at the part.
[[nodiscard]] std::size_t RequireLookup(const Expression& result,
                                        std::span<const std::string_view> ids);

}  // namespace trailgate
