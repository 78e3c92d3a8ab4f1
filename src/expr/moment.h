#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "model/column_type.h"

namespace trailgate {

inline constexpr std::int64_t kMicrosPerSecond = 1'000'000;
inline constexpr std::int64_t kSecondsPerDay = 86'400;
// A Julian timestamp counts microseconds from noon of the first Julian day.
inline constexpr std::int64_t kUnixEpochAsJts = 210'866'760'000'000'000;

// A date and time in UTC, or in no zone. The year before 1 is 0.
struct Moment {
  // The year of PostgreSQL's infinity; negated, of -infinity.
  static constexpr int kInfiniteYear = INT32_MAX;

  int year = 2000;
  int month = 1;
  int day = 1;
  int hour = 0;
  int minute = 0;
  int second = 0;
  int microsecond = 0;

  auto operator<=>(const Moment&) const = default;
};

[[nodiscard]] bool IsFinite(const Moment& moment);
[[nodiscard]] bool IsPossible(const Moment& moment);

// Both count from the start of 1970, and need a finite moment.
[[nodiscard]] std::int64_t UnixDays(const Moment& moment);
[[nodiscard]] std::int64_t UnixSeconds(const Moment& moment);

// `seconds` is within a few million years of 1970.
[[nodiscard]] Moment FromUnixSeconds(std::int64_t seconds);
[[nodiscard]] Moment ToMoment(Timestamp time);

// Reads YYYY-MM-DD[ HH:MI[:SS[.FFFFFF]][zone]][ BC] and [-]infinity. The hour may follow a colon
// or a T. Empty for other text, and for a date or time that does not exist.
[[nodiscard]] std::optional<Moment> ParseMoment(std::string_view text);

// Reads HH:MI[:SS[.FFFFFF]], and leaves the date at its default.
[[nodiscard]] std::optional<Moment> ParseTimeOfDay(std::string_view text);

// Removes up to `most` digits from `text`. Empty if there are fewer than `least`.
[[nodiscard]] std::optional<std::int64_t> TakeDigits(std::string_view& text, std::size_t least,
                                                     std::size_t most);

// Removes the digits after a point. Empty if there are none, or they are finer than microseconds.
[[nodiscard]] std::optional<int> TakeMicroseconds(std::string_view& text);

// With zeros in front, up to `width`.
void AppendDigits(std::int64_t number, std::size_t width, std::string& text);

// Appends the canonical text of a date, time or timestamp, with at most `places` of a second.
void AppendCanonical(const Moment& moment, LogicalType type, std::int32_t places,
                     std::string& text);

}  // namespace trailgate
