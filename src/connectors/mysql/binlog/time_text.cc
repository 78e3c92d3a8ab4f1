#include "connectors/mysql/binlog/time_text.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "base/digits.h"
#include "connectors/mysql/binlog/number_text.h"

namespace trailgate::mysql::binlog {
namespace {

constexpr std::uint64_t kMillion = 1'000'000;
constexpr unsigned kFractionBits = 24;
// Indexed by the digits after the point: microseconds in a unit of the last.
constexpr std::array<std::uint64_t, 7> kUnits = {1'000'000, 100'000, 10'000, 1000, 100, 10, 1};

// Divides `number` by `base`, and returns the remainder.
std::uint64_t Peel(std::uint64_t& number, std::uint64_t base) {
  return std::exchange(number, number / base) % base;
}

std::uint64_t Magnitude(std::int64_t number) {
  return number < 0 ? 0 - static_cast<std::uint64_t>(number) : number;
}

std::size_t FractionBytes(std::size_t scale) {
  return (scale + 1) / 2;
}

std::uint64_t ReadFraction(Bytes& in, std::size_t scale) {
  return in.Big(FractionBytes(scale)) * kUnits[2 * FractionBytes(scale)];
}

TimeParts ReadTime(Bytes& in, std::size_t scale) {
  // Whole seconds and their fraction are one number, raised by half its range.
  const std::size_t width = 3 + FractionBytes(scale);
  const std::int64_t value =
      SignExtended(in.Big(width) ^ (std::uint64_t{0x80} << (8 * (width - 1))), width);
  std::uint64_t rest = Magnitude(value);
  const std::uint64_t fraction = Peel(rest, std::uint64_t{1} << (8 * FractionBytes(scale)));
  TimeParts parts = UnpackTime(static_cast<std::int64_t>(rest << kFractionBits));
  parts.is_negative = value < 0;
  parts.microsecond = fraction * kUnits[2 * FractionBytes(scale)];
  return parts;
}

TimeParts ReadDateTime(Bytes& in, std::size_t scale) {
  constexpr std::uint64_t kWithoutSign = (std::uint64_t{1} << 39U) - 1;
  TimeParts parts =
      UnpackDateTime(static_cast<std::int64_t>((in.Big(5) & kWithoutSign) << kFractionBits));
  parts.microsecond = ReadFraction(in, scale);
  return parts;
}

// The first instant of 1970 stands for the zero date.
TimeParts FromUnixTime(std::uint64_t seconds, std::uint64_t microsecond) {
  if (seconds == 0 && microsecond == 0) {
    return {};
  }
  TimeParts parts{.microsecond = microsecond};
  parts.second = Peel(seconds, 60);
  parts.minute = Peel(seconds, 60);
  parts.hour = Peel(seconds, 24);
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(seconds))};
  parts.year = static_cast<int>(date.year());
  parts.month = static_cast<unsigned>(date.month());
  parts.day = static_cast<unsigned>(date.day());
  return parts;
}

// The old formats are decimal digits. Those with a fraction are MariaDB's own, and count units.
TimeParts ReadOldTime(Bytes& in, std::size_t scale) {
  constexpr std::array<std::uint8_t, 7> kWidths = {3, 4, 4, 5, 5, 5, 6};
  constexpr std::uint64_t kZero = std::uint64_t{839} * 3600 * kMillion;
  const std::int64_t value =
      scale == 0 ? SignExtended(in.Little(3), 3)
                 : static_cast<std::int64_t>((in.Big(kWidths[scale]) * kUnits[scale]) - kZero);
  const std::uint64_t base = scale == 0 ? 100 : 60;
  std::uint64_t rest = Magnitude(value);
  TimeParts parts{.is_negative = value < 0};
  parts.microsecond = Peel(rest, scale == 0 ? 1 : kMillion);
  parts.second = Peel(rest, base);
  parts.minute = Peel(rest, base);
  parts.hour = rest;
  return parts;
}

TimeParts ReadOldDateTime(Bytes& in, std::size_t scale) {
  constexpr std::array<std::uint8_t, 7> kWidths = {8, 6, 6, 7, 7, 7, 8};
  const bool is_decimal = scale == 0;
  std::uint64_t rest = is_decimal ? in.Little(8) : in.Big(kWidths[scale]) * kUnits[scale];
  TimeParts parts;
  parts.microsecond = Peel(rest, is_decimal ? 1 : kMillion);
  parts.second = Peel(rest, is_decimal ? 100 : 60);
  parts.minute = Peel(rest, is_decimal ? 100 : 60);
  parts.hour = Peel(rest, is_decimal ? 100 : 24);
  parts.day = Peel(rest, is_decimal ? 100 : 32);
  parts.month = Peel(rest, is_decimal ? 100 : 13);
  parts.year = rest;
  return parts;
}

TimeParts ReadTimestamp(Bytes& in, std::size_t scale, bool is_old) {
  const std::uint64_t seconds = is_old && scale == 0 ? in.Little(4) : in.Big(4);
  return FromUnixTime(
      seconds, is_old ? in.Big(FractionBytes(scale)) * kUnits[scale] : ReadFraction(in, scale));
}

char* WriteTime(char* out, const TimeParts& parts) {
  out = WriteClock(out, parts);
  if (parts.microsecond % kMillion != 0) {
    *out = '.';
    out = WriteDigits(out + 1, parts.microsecond, 6);
    while (out[-1] == '0') {
      --out;
    }
  }
  return out;
}

char* WriteDateTime(char* out, const TimeParts& parts) {
  out = WriteDate(out, parts);
  *out = ' ';
  return WriteTime(out + 1, parts);
}

}  // namespace

TimeParts UnpackTime(std::int64_t packed) {
  std::uint64_t rest = Magnitude(packed);
  TimeParts parts{.is_negative = packed < 0};
  parts.microsecond = Peel(rest, 1U << kFractionBits);
  parts.second = Peel(rest, 64);
  parts.minute = Peel(rest, 64);
  parts.hour = rest;
  return parts;
}

TimeParts UnpackDateTime(std::int64_t packed) {
  TimeParts parts = UnpackTime(packed);
  std::uint64_t rest = parts.hour;
  parts.hour = Peel(rest, 32);
  parts.day = Peel(rest, 32);
  parts.month = Peel(rest, 13);
  parts.year = rest;
  return parts;
}

char* WriteDate(char* out, const TimeParts& parts) {
  out = WriteDigits(out, parts.year, 4);
  *out = '-';
  out = WriteDigits(out + 1, parts.month, 2);
  *out = '-';
  return WriteDigits(out + 1, parts.day, 2);
}

char* WriteClock(char* out, const TimeParts& parts) {
  if (parts.is_negative) {
    *out++ = '-';
  }
  out = WriteDigits(out, parts.hour, parts.hour < 100 ? 2 : 3);
  *out = ':';
  out = WriteDigits(out + 1, parts.minute, 2);
  *out = ':';
  return WriteDigits(out + 1, parts.second, 2);
}

char* WriteTemporal(char* out, Bytes& in, StoredType type, std::size_t scale) {
  using enum StoredType;
  switch (type) {
    case kDate: {
      const std::uint64_t date = in.Little(3);
      return WriteDate(out, {.year = date / 512, .month = date / 32 % 16, .day = date % 32});
    }
    case kTime:
      return WriteTime(out, ReadTime(in, scale));
    case kOldTime:
      return WriteTime(out, ReadOldTime(in, scale));
    case kDateTime:
      return WriteDateTime(out, ReadDateTime(in, scale));
    case kOldDateTime:
      return WriteDateTime(out, ReadOldDateTime(in, scale));
    default:
      return std::copy_n("+00", 3,
                         WriteDateTime(out, ReadTimestamp(in, scale, type == kOldTimestamp)));
  }
}

}  // namespace trailgate::mysql::binlog
