#include "connectors/postgres/binary_values.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <chrono>
#include <optional>

#include "base/text.h"

namespace trailgate::postgres {
namespace {

constexpr std::size_t kDateBytes = std::string_view("2000-01-01").size();
constexpr std::size_t kClockBytes = std::string_view(" 00:00:00").size();
constexpr std::size_t kFractionDigits = 6;
constexpr std::string_view kUtcSuffix = "+00";
constexpr std::string_view kUuidPicture = "00000000-0000-0000-0000-000000000000";
constexpr std::size_t kUuidDigits = 32;
constexpr std::string_view kHexPrefix = "\\x";
constexpr std::uint8_t kJsonbVersion = 1;

// A numeric is a row of groups of decimal digits, which meet at the point.
constexpr std::size_t kGroupDigits = 4;
constexpr std::size_t kMostNumericDigits = 1000;
constexpr std::uint16_t kNegativeNumeric = 0x4000;

template <typename Unsigned>
void AppendSized(MessageWriter& out, Unsigned bits) {
  out.Integer<std::uint32_t>(sizeof(Unsigned));
  out.Integer(bits);
}

bool IsDigit(char letter) {
  return letter >= '0' && letter <= '9';
}

// Anything else gives a number that no part of a date or time can have.
unsigned TwoDigitsAt(std::string_view text, std::size_t at) {
  constexpr unsigned kNoPart = 100;
  const auto tens = static_cast<unsigned>(text[at] - '0');
  const auto ones = static_cast<unsigned>(text[at + 1] - '0');
  return tens < 10 && ones < 10 ? (10 * tens) + ones : kNoPart;
}

// With zeros added on the right, up to `width` digits.
unsigned DigitsValue(std::string_view digits, std::size_t width = 0) {
  unsigned value = 0;
  for (const char digit : digits) {
    value = (10 * value) + static_cast<unsigned>(digit - '0');
  }
  for (std::size_t count = digits.size(); count < width; ++count) {
    value *= 10;
  }
  return value;
}

template <typename Number, typename Unsigned>
bool WriteNumber(MessageWriter& out, std::string_view text) {
  Number number{};
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  AppendSized(out, std::bit_cast<Unsigned>(number));
  return failure == std::errc() && end == text.end();
}

bool WriteBoolean(MessageWriter& out, std::string_view text) {
  AppendSized<std::uint8_t>(out, text == "t" ? 1 : 0);
  return text == "t" || text == "f";
}

bool WriteNumeric(MessageWriter& out, std::string_view text) {
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  std::string_view whole(text.begin(), std::ranges::find_if_not(text, IsDigit));
  const std::string_view fraction = text.substr(std::min(whole.size() + 1, text.size()));
  const bool has_stray_letter = whole.size() < text.size() && text[whole.size()] != '.';
  if (whole.empty() || text.size() > kMostNumericDigits || has_stray_letter ||
      !std::ranges::all_of(fraction, IsDigit)) {
    return false;
  }
  const std::size_t whole_groups = (whole.size() + kGroupDigits - 1) / kGroupDigits;
  const std::size_t groups = whole_groups + ((fraction.size() + kGroupDigits - 1) / kGroupDigits);
  out.Integer(static_cast<std::uint32_t>(sizeof(std::uint16_t) * (4 + groups)));
  out.Integer(static_cast<std::uint16_t>(groups));
  out.Integer(static_cast<std::uint16_t>(whole_groups - 1));  // weight of the first group
  out.Integer<std::uint16_t>(is_negative ? kNegativeNumeric : 0);
  out.Integer(static_cast<std::uint16_t>(fraction.size()));
  // The server strips the groups of zeros at both ends.
  while (!whole.empty()) {
    const std::size_t count = ((whole.size() - 1) % kGroupDigits) + 1;
    out.Integer(static_cast<std::uint16_t>(DigitsValue(whole.substr(0, count))));
    whole.remove_prefix(count);
  }
  for (std::size_t at = 0; at < fraction.size(); at += kGroupDigits) {
    const unsigned group = DigitsValue(fraction.substr(at, kGroupDigits), kGroupDigits);
    out.Integer(static_cast<std::uint16_t>(group));
  }
  return true;
}

std::optional<std::chrono::days> DaysSinceEpoch(std::string_view text) {
  if (text.size() != kDateBytes || text[4] != '-' || text[7] != '-') {
    return std::nullopt;
  }
  const unsigned century = TwoDigitsAt(text, 0);
  const unsigned in_century = TwoDigitsAt(text, 2);
  const std::chrono::year year(static_cast<int>((100 * century) + in_century));
  const std::chrono::year_month_day date(year, std::chrono::month(TwoDigitsAt(text, 5)),
                                         std::chrono::day(TwoDigitsAt(text, 8)));
  if (century > 99 || in_century > 99 || !date.ok() || year == std::chrono::year(0)) {
    return std::nullopt;
  }
  return std::chrono::sys_days(date) - std::chrono::floor<std::chrono::days>(kEpoch);
}

bool WriteDate(MessageWriter& out, std::string_view text) {
  const std::optional<std::chrono::days> days = DaysSinceEpoch(text);
  if (days) {
    AppendSized(out, static_cast<std::uint32_t>(days->count()));
  }
  return days.has_value();
}

bool IsFraction(std::string_view text) {
  const std::string_view digits = text.substr(1);
  return text.front() == '.' && !digits.empty() && digits.size() <= kFractionDigits &&
         std::ranges::all_of(digits, IsDigit);
}

bool WriteTimestamp(MessageWriter& out, std::string_view text) {
  const std::optional<std::chrono::days> days = DaysSinceEpoch(text.substr(0, kDateBytes));
  if (!days) {
    return false;
  }
  const std::string_view clock = text.substr(kDateBytes, kClockBytes);
  const std::string_view fraction = text.substr(kDateBytes + clock.size());
  if (clock.size() != kClockBytes || clock[0] != ' ' || clock[3] != ':' || clock[6] != ':' ||
      (!fraction.empty() && !IsFraction(fraction))) {
    return false;
  }
  const std::chrono::hours hours(TwoDigitsAt(clock, 1));
  const std::chrono::minutes minutes(TwoDigitsAt(clock, 4));
  const std::chrono::seconds seconds(TwoDigitsAt(clock, 7));
  const std::chrono::microseconds micros(
      fraction.empty() ? 0 : DigitsValue(fraction.substr(1), kFractionDigits));
  AppendSized(out,
              static_cast<std::uint64_t>((*days + hours + minutes + seconds + micros).count()));
  return hours.count() < 24 && minutes.count() < 60 && seconds.count() < 60;
}

bool WriteTimestampInUtc(MessageWriter& out, std::string_view text) {
  return text.ends_with(kUtcSuffix) &&
         WriteTimestamp(out, text.substr(0, text.size() - kUtcSuffix.size()));
}

bool WriteText(MessageWriter& out, std::string_view text) {
  out.Integer(static_cast<std::uint32_t>(text.size()));
  out.Bytes(text);
  return true;
}

bool WriteJsonb(MessageWriter& out, std::string_view text) {
  out.Integer(static_cast<std::uint32_t>(1 + text.size()));
  out.Integer(kJsonbVersion);
  out.Bytes(text);
  return true;
}

bool WriteHex(MessageWriter& out, std::string_view digits) {
  return digits.size() % 2 == 0 && std::ranges::all_of(digits, absl::ascii_isxdigit) &&
         WriteText(out, FromHex(digits));
}

bool WriteBytes(MessageWriter& out, std::string_view text) {
  return text.starts_with(kHexPrefix) && WriteHex(out, text.substr(kHexPrefix.size()));
}

bool WriteUuid(MessageWriter& out, std::string_view text) {
  const auto fits = [](char given, char wanted) { return (given == '-') == (wanted == '-'); };
  if (!std::ranges::equal(text, kUuidPicture, fits)) {
    return false;
  }
  std::array<char, kUuidDigits> digits{};
  std::ranges::remove_copy(text, digits.begin(), '-');
  return WriteHex(out, {digits.data(), digits.size()});
}

struct BinaryType {
  Oid id;
  BinaryWriter writer;
};

constexpr auto kBinaryTypes = std::to_array<BinaryType>({
    {16, WriteBoolean},
    {17, WriteBytes},
    {20, WriteNumber<std::int64_t, std::uint64_t>},
    {21, WriteNumber<std::int16_t, std::uint16_t>},
    {23, WriteNumber<std::int32_t, std::uint32_t>},
    {25, WriteText},
    {700, WriteNumber<float, std::uint32_t>},
    {701, WriteNumber<double, std::uint64_t>},
    {1042, WriteText},
    {1043, WriteText},
    {1082, WriteDate},
    {1114, WriteTimestamp},
    {1184, WriteTimestampInUtc},
    {1700, WriteNumeric},
    {2950, WriteUuid},
    {3802, WriteJsonb},
});

}  // namespace

BinaryWriter BinaryWriterFor(Oid type) {
  const auto* const known = std::ranges::find(kBinaryTypes, type, &BinaryType::id);
  return known == kBinaryTypes.end() ? nullptr : known->writer;
}

}  // namespace trailgate::postgres
