#pragma once

#include <span>
#include <string>
#include <string_view>

namespace trailgate {

// The value of `expression` for an inserted row whose columns are `assignments`, each written
// COLUMN=VALUE. A VALUE is a number if it is spelt as one, a state if it is NULL or MISSING, and
// otherwise text; quotes around it force text. Returns the value's text, or NULL or MISSING, with
// no line end. INVALID is thrown.
[[nodiscard]] std::string EvaluateText(std::string_view expression,
                                       std::span<const std::string> assignments);

}  // namespace trailgate
