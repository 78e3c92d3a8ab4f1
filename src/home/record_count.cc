#include "home/record_count.h"

#include <fmt/core.h>

#include <algorithm>

#include "home/time_text.h"

namespace trailgate {
namespace {

double PerSecond(std::uint64_t records, std::chrono::duration<double> time) {
  return static_cast<double>(records) / std::max(time.count(), 0.001);
}

}  // namespace

RecordCount::RecordCount(std::optional<std::uint64_t> every_records,
                         std::optional<std::chrono::seconds> every, Timestamp now)
    : every_records_(every_records.value_or(0)), every_(every), started_(now), last_time_(now) {}

std::optional<std::string> RecordCount::LineIfDue(std::uint64_t records, Timestamp now) {
  const bool by_count =
      every_records_ != 0 && records / every_records_ > last_records_ / every_records_;
  const bool by_time = every_ && now - last_time_ >= *every_;
  if (!by_count && !by_time) {
    return std::nullopt;
  }
  std::string line = fmt::format("{:>16} records processed as of {} (rate {:.0f},delta {:.0f})\n",
                                 records, LocalTimeText(now), PerSecond(records, now - started_),
                                 PerSecond(records - last_records_, now - last_time_));
  last_time_ = now;
  last_records_ = records;
  return line;
}

}  // namespace trailgate
