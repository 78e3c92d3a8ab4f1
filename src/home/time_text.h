#pragma once

#include <chrono>
#include <string>

#include "base/clock.h"

namespace trailgate {

inline constexpr const char* kPreciseTime = "%Y-%m-%d %H:%M:%E6S";

// In the local time zone; `format` is as for strftime.
[[nodiscard]] std::string LocalTimeText(Timestamp time, const char* format = "%Y-%m-%d %H:%M:%S");

// hh:mm:ss, where the hours may have more digits.
[[nodiscard]] std::string DurationText(std::chrono::seconds duration);

}  // namespace trailgate
