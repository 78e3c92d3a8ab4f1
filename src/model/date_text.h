#pragma once

#include <string_view>

namespace trailgate {

// Whether a date or timestamp names a day that the calendar lacks, as MySQL allows: 0000-00-00,
// 2020-00-15 or 2021-02-30.
[[nodiscard]] bool IsBadDate(std::string_view text);

}  // namespace trailgate
