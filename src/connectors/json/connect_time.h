#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// The canonical texts of dates and times, in Debezium's terms. Each throws a RefusedChange for a
// text that it cannot express, such as 0000-00-00.
namespace trailgate::json {

[[nodiscard]] std::int64_t EpochDays(std::string_view date);

// `unit` is in microseconds: 1, or 1000.
[[nodiscard]] std::int64_t EpochTime(std::string_view timestamp, std::int64_t unit);

// Of a time of day, or of MySQL's TIME, which may be negative and exceed a day.
[[nodiscard]] std::int64_t TimeMicros(std::string_view time);

// A month counts as a twelfth of 365.25 days.
[[nodiscard]] std::int64_t IntervalMicros(std::string_view interval);

// A JSON string in ISO 8601, with at least `scale` decimals and a Z.
void AppendZonedTimestamp(std::string& out, std::string_view timestamp, std::size_t scale);

// The same for a time of day with an offset, which is moved to UTC.
void AppendZonedTime(std::string& out, std::string_view time);

}  // namespace trailgate::json
