#include "expr/moment.h"

#include <absl/time/civil_time.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace trailgate {
namespace {

constexpr std::size_t kFractionDigits = 6;

bool Accept(std::string_view& text, char character) {
  const bool found = text.starts_with(character);
  text.remove_prefix(found ? 1 : 0);
  return found;
}

bool TakeField(std::string_view& text, int& field) {
  field = static_cast<int>(TakeDigits(text, 2, 2).value_or(-1));
  return field >= 0;
}

bool TakeTime(std::string_view& text, Moment& moment) {
  if (!TakeField(text, moment.hour) || !Accept(text, ':') || !TakeField(text, moment.minute)) {
    return false;
  }
  if (!Accept(text, ':')) {
    return true;
  }
  if (!TakeField(text, moment.second)) {
    return false;
  }
  if (Accept(text, '.')) {
    moment.microsecond = TakeMicroseconds(text).value_or(-1);
  }
  return moment.microsecond >= 0;
}

// Seconds east of UTC, from Z, +HH, +HHMI or +HH:MI. No text is no offset.
std::optional<int> ParseZone(std::string_view text) {
  if (text.empty() || text == "Z") {
    return 0;
  }
  Accept(text, ' ');
  const bool west = Accept(text, '-');
  int hours = 0;
  int minutes = 0;
  if ((!west && !Accept(text, '+')) || !TakeField(text, hours) || hours > 15) {
    return std::nullopt;
  }
  if ((Accept(text, ':') || !text.empty()) && (!TakeField(text, minutes) || minutes > 59)) {
    return std::nullopt;
  }
  const int seconds = ((hours * 60) + minutes) * 60;
  return text.empty() ? std::optional(west ? -seconds : seconds) : std::nullopt;
}

std::optional<Moment> ParseInfinity(std::string_view text) {
  const bool past = Accept(text, '-');
  if (!EqualsIgnoreCase(text, "infinity")) {
    return std::nullopt;
  }
  return Moment{.year = past ? -Moment::kInfiniteYear : Moment::kInfiniteYear};
}

void AppendTime(const Moment& moment, std::int32_t places, std::string& text) {
  AppendDigits(moment.hour, 2, text);
  text += ':';
  AppendDigits(moment.minute, 2, text);
  text += ':';
  AppendDigits(moment.second, 2, text);
  if (moment.microsecond != 0) {
    text += '.';
    AppendDigits(moment.microsecond, kFractionDigits, text);
    text.resize(text.size() - kFractionDigits + std::clamp<int>(places, 0, kFractionDigits));
    text.resize(text.find_last_not_of('0') + 1);
    text.resize(text.size() - (text.ends_with('.') ? 1 : 0));
  }
}

}  // namespace

bool IsFinite(const Moment& moment) {
  return std::abs(moment.year) != Moment::kInfiniteYear;
}

bool IsPossible(const Moment& moment) {
  // CivilDay carries a day or month that is out of range into the next.
  const absl::CivilDay date(moment.year, moment.month, moment.day);
  return date.month() == moment.month && date.day() == moment.day && moment.hour < 24 &&
         moment.minute < 60 && moment.second < 60;
}

std::int64_t UnixDays(const Moment& moment) {
  return absl::CivilDay(moment.year, moment.month, moment.day) - absl::CivilDay();
}

std::int64_t UnixSeconds(const Moment& moment) {
  const int seconds = (((moment.hour * 60) + moment.minute) * 60) + moment.second;
  return (UnixDays(moment) * kSecondsPerDay) + seconds;
}

Moment FromUnixSeconds(std::int64_t seconds) {
  // Abseil counts through the years one by one, so the standard calendar does the usual dates.
  constexpr std::int64_t kMostDays = 10'000'000;
  const auto days = std::chrono::floor<std::chrono::days>(std::chrono::seconds(seconds));
  const auto rest = static_cast<int>(seconds - (days.count() * kSecondsPerDay));
  Moment moment{.hour = rest / 3600, .minute = rest / 60 % 60, .second = rest % 60};
  if (std::abs(days.count()) < kMostDays) {
    const std::chrono::year_month_day date{std::chrono::sys_days(days)};
    moment.year = static_cast<int>(date.year());
    moment.month = static_cast<int>(static_cast<unsigned>(date.month()));
    moment.day = static_cast<int>(static_cast<unsigned>(date.day()));
  } else {
    const absl::CivilDay date = absl::CivilDay() + days.count();
    moment.year = static_cast<int>(date.year());
    moment.month = date.month();
    moment.day = date.day();
  }
  return moment;
}

Moment ToMoment(Timestamp time) {
  const auto whole = std::chrono::floor<std::chrono::seconds>(time);
  Moment moment = FromUnixSeconds(whole.time_since_epoch().count());
  moment.microsecond = static_cast<int>((time - whole).count());
  return moment;
}

std::optional<Moment> ParseMoment(std::string_view text) {
  const std::string_view whole = text;
  const bool before_christ = text.ends_with(" BC");
  text.remove_suffix(before_christ ? 3 : 0);
  Moment moment{.year = static_cast<int>(TakeDigits(text, 4, 7).value_or(0))};
  if (moment.year == 0 || !Accept(text, '-') || !TakeField(text, moment.month) ||
      !Accept(text, '-') || !TakeField(text, moment.day)) {
    return ParseInfinity(whole);
  }
  moment.year = before_christ ? 1 - moment.year : moment.year;
  const bool has_time = Accept(text, ' ') || Accept(text, ':') || Accept(text, 'T');
  if (has_time ? !TakeTime(text, moment) : !text.empty()) {
    return std::nullopt;
  }
  const std::optional<int> offset = ParseZone(text);
  if (!offset || !IsPossible(moment)) {
    return std::nullopt;
  }
  if (*offset == 0) {
    return moment;
  }
  Moment in_utc = FromUnixSeconds(UnixSeconds(moment) - *offset);
  in_utc.microsecond = moment.microsecond;
  return in_utc;
}

std::optional<Moment> ParseTimeOfDay(std::string_view text) {
  Moment moment;
  if (!TakeTime(text, moment) || !text.empty()) {
    return std::nullopt;
  }
  return IsPossible(moment) || moment == Moment{.hour = 24} ? std::optional(moment) : std::nullopt;
}

std::optional<std::int64_t> TakeDigits(std::string_view& text, std::size_t least,
                                       std::size_t most) {
  std::int64_t number = 0;
  std::size_t count = 0;
  for (; count < std::min(most, text.size()) && text[count] >= '0' && text[count] <= '9'; ++count) {
    number = (number * 10) + (text[count] - '0');
  }
  text.remove_prefix(count);
  return count >= least ? std::optional(number) : std::nullopt;
}

std::optional<int> TakeMicroseconds(std::string_view& text) {
  const std::size_t size = text.size();
  auto microseconds = static_cast<int>(TakeDigits(text, 1, kFractionDigits).value_or(-1));
  for (std::size_t count = size - text.size(); count < kFractionDigits; ++count) {
    microseconds *= 10;
  }
  const bool finer = TakeDigits(text, 0, kFractionDigits) != 0;
  return microseconds < 0 || finer ? std::nullopt : std::optional(microseconds);
}

void AppendDigits(std::int64_t number, std::size_t width, std::string& text) {
  const fmt::format_int digits(number);
  for (std::size_t count = digits.size(); count < width; ++count) {
    text += '0';
  }
  for (const char digit : std::string_view(digits.data(), digits.size())) {
    text += digit;
  }
}

void AppendCanonical(const Moment& moment, LogicalType type, std::int32_t places,
                     std::string& text) {
  if (type == LogicalType::kTime) {
    AppendTime(moment, places, text);
    return;
  }
  if (!IsFinite(moment)) {
    text += moment.year < 0 ? "-infinity" : "infinity";
    return;
  }
  AppendDigits(moment.year > 0 ? moment.year : 1 - moment.year, 4, text);
  text += '-';
  AppendDigits(moment.month, 2, text);
  text += '-';
  AppendDigits(moment.day, 2, text);
  if (type != LogicalType::kDate) {
    text += ' ';
    AppendTime(moment, places, text);
  }
  if (type == LogicalType::kTimestampTz) {
    text += "+00";
  }
  if (moment.year <= 0) {
    text += " BC";
  }
}

}  // namespace trailgate
