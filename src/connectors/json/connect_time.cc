#include "connectors/json/connect_time.h"

#include <absl/time/civil_time.h>
#include <fmt/format.h>

#include <charconv>
#include <iterator>

#include "connectors/json/text.h"

namespace trailgate::json {
namespace {

constexpr std::int64_t kSecondMicros = 1'000'000;
constexpr std::int64_t kMinuteMicros = 60 * kSecondMicros;
constexpr std::int64_t kHourMicros = 60 * kMinuteMicros;
constexpr std::int64_t kDayMicros = 24 * kHourMicros;
constexpr std::int64_t kYearMicros = (kDayMicros * 1461) / 4;

// What PostgreSQL's JDBC driver, and so Debezium, gives for a timestamp's infinities.
constexpr std::int64_t kEndOfTime = 9'223'372'036'825'200'000;
constexpr std::int64_t kStartOfTime = -9'223'372'036'832'400'000;

RefusedChange NotATime() {
  return {"is a date or time that Debezium's types cannot hold",
          "for dates such as 0000-00-00 write REPLACEBADDATE NULL; or map the column as text",
          "22008"};
}

// `sum` plus `count` times `unit`.
std::int64_t Added(std::int64_t sum, std::int64_t count, std::int64_t unit) {
  if (__builtin_mul_overflow(count, unit, &count) || __builtin_add_overflow(sum, count, &sum)) {
    throw NotATime();
  }
  return sum;
}

// Reads the parts of a date or time from left to right.
class TimeReader {
 public:
  explicit TimeReader(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool AtEnd() const { return rest_.empty(); }

  [[nodiscard]] bool AtClock() const { return rest_.find(':') < rest_.find(' '); }

  bool Accept(std::string_view word) {
    const bool is_there = rest_.starts_with(word);
    rest_.remove_prefix(is_there ? word.size() : 0);
    return is_there;
  }

  // -1 or 1.
  std::int64_t Sign() { return !Accept("+") && Accept("-") ? -1 : 1; }

  std::int64_t Number(std::string_view before = "") {
    const bool follows = Accept(before);
    std::int64_t number = 0;
    const auto [end, failure] = std::from_chars(rest_.begin(), rest_.end(), number);
    if (!follows || failure != std::errc() || number < 0) {
      throw NotATime();
    }
    rest_ = std::string_view(end, rest_.end());
    return number;
  }

  absl::CivilDay Day() {
    const bool is_before_christ = rest_.ends_with(" BC");
    rest_.remove_suffix(is_before_christ ? 3 : 0);
    const std::int64_t year = Number();
    const std::int64_t month = Number("-");
    const std::int64_t day = Number("-");
    const absl::CivilDay civil(is_before_christ ? 1 - year : year, month, day);
    if (civil.month() != month || civil.day() != day) {
      throw NotATime();
    }
    return civil;
  }

  // In microseconds.
  std::int64_t Clock() {
    const std::int64_t sign = Sign();
    std::int64_t micros = Added(0, Number(), kHourMicros);
    micros = Added(micros, Number(":"), kMinuteMicros);
    micros = Added(micros, Number(":"), kSecondMicros);
    if (Accept(".")) {
      const std::size_t before = rest_.size();
      const std::int64_t fraction = Number();
      std::int64_t unit = kSecondMicros;
      for (std::size_t digit = rest_.size(); digit < before; ++digit) {
        unit /= 10;
      }
      if (unit == 0) {
        throw NotATime();
      }
      micros = Added(micros, fraction, unit);
    }
    return sign * micros;
  }

  void RequireEnd() const {
    if (!AtEnd()) {
      throw NotATime();
    }
  }

 private:
  std::string_view rest_;
};

struct DayAndClock {
  absl::CivilDay day;
  std::int64_t micros = 0;
};

DayAndClock ReadTimestamp(std::string_view text) {
  TimeReader reader(text);
  DayAndClock parts{.day = reader.Day()};
  if (reader.Accept(" ")) {
    parts.micros = reader.Clock();
    reader.Accept("+00");
  }
  reader.RequireEnd();
  return parts;
}

std::int64_t DaysSinceEpoch(absl::CivilDay day) {
  return day - absl::CivilDay(1970, 1, 1);
}

void AppendClockInUtc(std::string& out, std::int64_t micros, std::size_t scale) {
  fmt::format_to(std::back_inserter(out), "{:02}:{:02}:{:02}.{:06}", micros / kHourMicros,
                 (micros / kMinuteMicros) % 60, (micros / kSecondMicros) % 60,
                 micros % kSecondMicros);
  for (std::size_t decimals = 6; decimals > scale && out.back() == '0'; --decimals) {
    out.pop_back();
  }
  if (out.back() == '.') {
    out.pop_back();
  }
  out += "Z\"";
}

std::int64_t TakeIntervalUnit(TimeReader& reader) {
  if (reader.Accept(" year")) {
    return kYearMicros;
  }
  if (reader.Accept(" mon")) {
    return kYearMicros / 12;
  }
  if (reader.Accept(" day")) {
    return kDayMicros;
  }
  throw NotATime();
}

}  // namespace

std::int64_t EpochDays(std::string_view date) {
  if (date.ends_with("infinity")) {
    return date.starts_with('-') ? INT32_MIN : INT32_MAX;
  }
  TimeReader reader(date);
  const absl::CivilDay day = reader.Day();
  reader.RequireEnd();
  return DaysSinceEpoch(day);
}

std::int64_t EpochTime(std::string_view timestamp, std::int64_t unit) {
  if (timestamp.ends_with("infinity")) {
    return timestamp.starts_with('-') ? kStartOfTime : kEndOfTime;
  }
  const DayAndClock parts = ReadTimestamp(timestamp);
  if (parts.micros % unit != 0) {
    throw NotATime();
  }
  return Added(parts.micros / unit, DaysSinceEpoch(parts.day), kDayMicros / unit);
}

std::int64_t TimeMicros(std::string_view time) {
  TimeReader reader(time);
  const std::int64_t micros = reader.Clock();
  reader.RequireEnd();
  return micros;
}

std::int64_t IntervalMicros(std::string_view interval) {
  TimeReader reader(interval);
  std::int64_t micros = 0;
  while (!reader.AtEnd()) {
    if (reader.AtClock()) {
      micros = Added(micros, reader.Clock(), 1);
    } else {
      const std::int64_t sign = reader.Sign();
      const std::int64_t count = sign * reader.Number();
      micros = Added(micros, count, TakeIntervalUnit(reader));
      reader.Accept("s");
    }
    reader.Accept(" ");
  }
  return micros;
}

void AppendZonedTimestamp(std::string& out, std::string_view timestamp, std::size_t scale) {
  if (timestamp.ends_with("infinity")) {
    AppendString(out, timestamp);
    return;
  }
  const DayAndClock parts = ReadTimestamp(timestamp);
  const std::int64_t year = parts.day.year();
  out += '"';
  if (year < 0 || year > 9999) {
    out += year < 0 ? '-' : '+';
  }
  fmt::format_to(std::back_inserter(out), "{:04}-{:02}-{:02}T", std::abs(year), parts.day.month(),
                 parts.day.day());
  AppendClockInUtc(out, parts.micros, scale);
}

void AppendZonedTime(std::string& out, std::string_view time) {
  TimeReader reader(time);
  std::int64_t micros = reader.Clock();
  const std::int64_t sign = reader.Sign();
  micros = Added(micros, -sign * reader.Number(), kHourMicros);
  for (const std::int64_t unit : {kMinuteMicros, kSecondMicros}) {
    if (!reader.AtEnd()) {
      micros = Added(micros, -sign * reader.Number(":"), unit);
    }
  }
  out += '"';
  AppendClockInUtc(out, (micros + kDayMicros) % kDayMicros, 0);
}

}  // namespace trailgate::json
