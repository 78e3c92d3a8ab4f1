#include "expr/date_format.h"

#include <absl/time/civil_time.h>
#include <absl/time/time.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/text.h"

namespace trailgate {
namespace {

using Field = DateFormat::Field;
using Part = DateFormat::Part;

constexpr std::int64_t kUnixEpochAsJulianDay = 2'440'588;
// About 12,000 years. It keeps the arithmetic on a count from overflowing.
constexpr std::int64_t kMostSeconds = 400'000'000'000;

struct Descriptor {
  std::string_view name;
  Part part;
};

// A name stands before any that it starts with.
constexpr auto kDescriptors = std::to_array<Descriptor>({
    {"CC", {Field::kCentury, 2}},
    {"YYYY", {Field::kYear, 4}},
    {"YY", {Field::kYearOfCentury, 2}},
    {"MMM", {Field::kMonthName, 3}},
    {"MM", {Field::kMonth, 2}},
    {"DDD", {Field::kDayOfYear, 3}},
    {"DD", {Field::kDay, 2}},
    {"DOW0", {Field::kWeekdayFrom0, 1}},
    {"DOW1", {Field::kWeekdayFrom1, 1}},
    {"DOWA", {Field::kWeekdayName, 3}},
    {"HH24", {Field::kHour, 2}},
    {"HH", {Field::kHour, 2}},
    {"MI", {Field::kMinute, 2}},
    {"SS", {Field::kSecond, 2}},
    {"FFFFFF", {Field::kFraction, 6}},
    {"FFF", {Field::kFraction, 3}},
    {"JUL", {Field::kJulianDay, 0}},
    {"JTSGMT", {Field::kJulianTimestamp, 0}},
    {"JTSLCT", {Field::kLocalJulianTimestamp, 0}},
    {"JTS", {Field::kJulianTimestamp, 0}},
    {"CDATE", {Field::kUnixSeconds, 0}},
});

constexpr auto kMonths = std::to_array<std::string_view>(
    {"JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"});
constexpr auto kWeekdays =
    std::to_array<std::string_view>({"SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"});

// Read as literals, these would give wrong text without a word.
void RefuseForeignDescriptor(std::string_view rest, const Location& where) {
  for (const std::string_view name : {"TTS", "PHAMIS", "STRATUS"}) {
    if (rest.starts_with(name)) {
      throw Error(ErrorCode::kNotSupported,
                  fmt::format("the {} date format is not supported", name),
                  "convert the value to seconds since 1970, and read it with CDATE", where);
    }
  }
  for (const std::string_view name : {"MON", "DOW", "FF"}) {
    if (rest.starts_with(name)) {
      throw Error(ErrorCode::kInvalidInput, fmt::format("{} is not a part of a date format", name),
                  "write MMM for a month's name, DOW0, DOW1 or DOWA for a weekday, and FFF or "
                  "FFFFFF for a fraction",
                  where);
    }
  }
}

absl::TimeZone LocalZone() {
  static const absl::TimeZone zone = absl::LocalTimeZone();
  return zone;
}

// The fields that are one member of a Moment.
int Moment::*MemberFor(Field field) {
  switch (field) {
    case Field::kYear:
      return &Moment::year;
    case Field::kMonth:
    case Field::kMonthName:
      return &Moment::month;
    case Field::kDay:
      return &Moment::day;
    case Field::kHour:
      return &Moment::hour;
    case Field::kMinute:
      return &Moment::minute;
    case Field::kSecond:
      return &Moment::second;
    case Field::kFraction:
      return &Moment::microsecond;
    default:
      return nullptr;
  }
}

std::int64_t NumberOf(Field field, const Moment& moment) {
  const auto as_jts = [&](std::int64_t seconds) {
    return kUnixEpochAsJts + (seconds * kMicrosPerSecond) + moment.microsecond;
  };
  switch (field) {
    case Field::kCentury:
      return moment.year / 100;
    case Field::kYearOfCentury:
      return moment.year % 100;
    case Field::kDayOfYear:
      return absl::GetYearDay(absl::CivilDay(moment.year, moment.month, moment.day));
    case Field::kWeekdayFrom0:
    case Field::kWeekdayName:
      return (UnixDays(moment) + kUnixEpochAsJulianDay + 1) % 7;
    case Field::kWeekdayFrom1:
      return ((UnixDays(moment) + kUnixEpochAsJulianDay + 1) % 7) + 1;
    case Field::kJulianDay:
      return UnixDays(moment) + kUnixEpochAsJulianDay;
    case Field::kJulianTimestamp:
      return as_jts(UnixSeconds(moment));
    case Field::kLocalJulianTimestamp:
      return as_jts(LocalZone().At(absl::FromUnixSeconds(UnixSeconds(moment))).cs -
                    absl::CivilSecond());
    case Field::kUnixSeconds:
      return UnixSeconds(moment);
    default:
      return moment.*MemberFor(field);
  }
}

void Store(Field field, int number, DateFields& fields) {
  if (int Moment::*const member = MemberFor(field)) {
    fields.moment.*member = number;
  } else if (field == Field::kCentury) {
    fields.century = number;
  } else if (field == Field::kYearOfCentury) {
    fields.year_of_century = number;
  } else if (field == Field::kDayOfYear) {
    fields.day_of_year = number;
  }
}

// A Julian day leaves the time of day to other inputs.
void StoreWhole(Field field, const Moment& from, Moment& to) {
  if (field == Field::kJulianDay) {
    to = {from.year, from.month, from.day, to.hour, to.minute, to.second, to.microsecond};
  } else {
    to = from;
  }
}

bool ReadCount(Field field, std::string_view& text, Moment& moment) {
  const bool negative = field == Field::kUnixSeconds && text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  const std::optional<std::int64_t> count =
      TakeDigits(text, 1, field == Field::kJulianDay ? 7 : 18);
  if (!count) {
    return false;
  }
  std::int64_t seconds = negative ? -*count : *count;
  int microsecond = 0;
  if (field == Field::kJulianDay) {
    seconds = (*count - kUnixEpochAsJulianDay) * kSecondsPerDay;
  } else if (field != Field::kUnixSeconds) {
    seconds = (*count / kMicrosPerSecond) - (kUnixEpochAsJts / kMicrosPerSecond);
    microsecond = static_cast<int>(*count % kMicrosPerSecond);
  }
  if (std::abs(seconds) > kMostSeconds) {
    return false;
  }
  if (field == Field::kLocalJulianTimestamp) {
    seconds = absl::ToUnixSeconds(absl::FromCivil(absl::CivilSecond() + seconds, LocalZone()));
  }
  Moment read = FromUnixSeconds(seconds);
  read.microsecond = microsecond;
  StoreWhole(field, read, moment);
  return true;
}

// Counts from 1.
std::optional<std::int64_t> TakeName(std::string_view& text,
                                     std::span<const std::string_view> names) {
  const auto found = std::ranges::find_if(
      names, [&](std::string_view name) { return EqualsIgnoreCase(name, text.substr(0, 3)); });
  if (found == names.end()) {
    return std::nullopt;
  }
  text.remove_prefix(3);
  return found - names.begin() + 1;
}

std::optional<std::int64_t> TakeField(const Part& part, bool stands_alone, std::string_view& text) {
  switch (part.field) {
    case Field::kMonthName:
      return TakeName(text, kMonths);
    case Field::kWeekdayName:
      return TakeName(text, kWeekdays);
    case Field::kFraction:
      return TakeMicroseconds(text);
    default:
      return TakeDigits(text, stands_alone && part.field < Field::kCentury ? 1 : part.width,
                        part.width);
  }
}

}  // namespace

std::optional<Moment> DateFields::Combined() const {
  Moment combined = moment;
  if (year_of_century) {
    combined.year = (century.value_or(*year_of_century < 50 ? 20 : 19) * 100) + *year_of_century;
  }
  if (day_of_year) {
    const absl::CivilDay date(combined.year, 1, *day_of_year);
    if (date.year() != combined.year) {
      return std::nullopt;
    }
    combined.month = date.month();
    combined.day = date.day();
  }
  const bool in_range = combined.year >= 1 && combined.year <= 9999;
  return in_range && IsPossible(combined) ? std::optional(combined) : std::nullopt;
}

DateFormat::DateFormat(std::string_view text, const Location& where) {
  std::string upper = UpperCase(text);
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = std::string_view(upper).substr(at);
    const auto* const found = std::ranges::find_if(
        kDescriptors, [&](const Descriptor& known) { return rest.starts_with(known.name); });
    if (found == kDescriptors.end()) {
      RefuseForeignDescriptor(rest, where);
      parts_.push_back({.literal = text[at++]});
    } else {
      parts_.push_back(found->part);
      at += found->name.size();
    }
  }
  if (std::ranges::count(parts_, Field::kLiteral, &Part::field) == std::ssize(parts_)) {
    throw Error(ErrorCode::kInvalidInput, "this date format names no part of a date or time",
                "write a format such as 'YYYY-MM-DD HH:MI:SS'", where);
  }
  constexpr std::size_t kDateSize = 10;
  if (upper.size() > kDateSize && (upper[kDateSize] == ':' || upper[kDateSize] == 'T')) {
    upper[kDateSize] = ' ';
  }
  standard_ = upper.size() >= kDateSize &&
              std::string_view("YYYY-MM-DD HH:MI:SS.FFFFFF").starts_with(upper);
}

bool DateFormat::IsCount() const {
  return parts_.size() == 1 && parts_.front().width == 0;
}

bool DateFormat::GivesYear() const {
  return std::ranges::max(parts_, {}, &Part::field).field >= Field::kYearOfCentury;
}

bool DateFormat::NeedsYear() const {
  return std::ranges::max(parts_, {}, &Part::field).field >= Field::kDayOfYear;
}

bool DateFormat::RepeatsMonth() const {
  return std::ranges::count(parts_, Field::kMonth, &Part::field) > 1;
}

std::size_t DateFormat::Width() const {
  std::size_t width = 0;
  for (const Part& part : parts_) {
    width += part.width;
  }
  return width;
}

// Between literals, 7/1/24 is as clear as 07/01/24.
bool DateFormat::StandsAlone(std::size_t index) const {
  return (index == 0 || parts_[index - 1].field == Field::kLiteral) &&
         (index + 1 == parts_.size() || parts_[index + 1].field == Field::kLiteral);
}

bool DateFormat::Read(std::string_view text, DateFields& fields) const {
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const Part& part = parts_[i];
    if (part.field == Field::kLiteral) {
      if (!text.starts_with(part.literal) && (part.literal != ' ' || !text.starts_with(':'))) {
        // A whole second is often written without its fraction.
        return text.empty() && i + 2 == parts_.size() && parts_.back().field == Field::kFraction;
      }
      text.remove_prefix(1);
    } else if (part.width == 0) {
      if (!ReadCount(part.field, text, fields.moment)) {
        return false;
      }
    } else if (const std::optional<std::int64_t> number = TakeField(part, StandsAlone(i), text)) {
      Store(part.field, static_cast<int>(*number), fields);
    } else {
      return false;
    }
  }
  return text.empty();
}

void DateFormat::Copy(const Moment& from, DateFields& fields) const {
  for (const Part& part : parts_) {
    if (part.width == 0) {
      StoreWhole(part.field, from, fields.moment);
    } else if (part.field == Field::kYearOfCentury) {
      fields.moment.year = from.year;
    } else if (part.field != Field::kLiteral) {
      Store(part.field, static_cast<int>(NumberOf(part.field, from)), fields);
    }
  }
}

void DateFormat::Append(const Moment& moment, std::string& text) const {
  for (const Part& part : parts_) {
    if (part.field == Field::kLiteral) {
      text += part.literal;
    } else if (part.field == Field::kMonthName) {
      text += kMonths[moment.month - 1];
    } else if (part.field == Field::kWeekdayName) {
      text += kWeekdays[NumberOf(part.field, moment)];
    } else if (part.field == Field::kFraction && part.width == 3) {
      AppendDigits(moment.microsecond / 1000, part.width, text);
    } else {
      AppendDigits(NumberOf(part.field, moment), part.width, text);
    }
  }
}

}  // namespace trailgate
