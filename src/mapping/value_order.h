#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include "model/column_type.h"

// Order and sums of canonical texts, the same whichever database holds them.
namespace trailgate {

[[nodiscard]] bool HasOrder(LogicalType type);
[[nodiscard]] bool CanBeAdded(LogicalType type);

// Numbers and times by value, and texts by their bytes. A text that is no value of the type, such
// as a zero date, comes before all that are.
[[nodiscard]] std::strong_ordering CompareValues(LogicalType type, std::string_view left,
                                                 std::string_view right);

// `value` + (`after` - `before`). Empty unless all are finite numbers, and the type holds it
// exactly.
[[nodiscard]] std::optional<std::string> AddDifference(LogicalType type, std::string_view value,
                                                       std::string_view before,
                                                       std::string_view after);

}  // namespace trailgate
