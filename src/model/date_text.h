#pragma once

#include <string_view>

#include "model/column_type.h"

namespace trailgate {

// Whether a date or timestamp names a day that the calendar lacks, as MySQL allows: 0000-00-00,
// 2020-00-15 or 2021-02-30.
[[nodiscard]] bool IsBadDate(std::string_view text);

// Whether it is a real day, written as YYYY-MM-DD.
[[nodiscard]] bool IsPlainDate(std::string_view text);

[[nodiscard]] bool HasDate(LogicalType type);

}  // namespace trailgate
