#include "home/time_text.h"

#include <absl/time/time.h>
#include <fmt/core.h>

namespace trailgate {

std::string LocalTimeText(Timestamp time, const char* format) {
  return absl::FormatTime(format, absl::FromUnixMicros(time.time_since_epoch().count()),
                          absl::LocalTimeZone());
}

std::string DurationText(std::chrono::seconds duration) {
  const std::chrono::hh_mm_ss parts(duration);
  return fmt::format("{:02}:{:02}:{:02}", parts.hours().count(), parts.minutes().count(),
                     parts.seconds().count());
}

}  // namespace trailgate
