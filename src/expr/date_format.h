#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "expr/moment.h"

namespace trailgate {

// What the inputs of one @DATE have said so far.
struct DateFields {
  Moment moment;
  std::optional<int> century;
  std::optional<int> year_of_century;
  std::optional<int> day_of_year;

  // Empty for a date or time that does not exist.
  [[nodiscard]] std::optional<Moment> Combined() const;
};

// A format of @DATE, such as YYYY-MM-DD HH:MI.
class DateFormat {
 public:
  // Those that give a whole date come last.
  enum class Field : std::uint8_t {
    kLiteral,
    kHour,
    kMinute,
    kSecond,
    kFraction,
    kMonth,
    kMonthName,
    kDay,
    kDayOfYear,
    kWeekdayFrom0,
    kWeekdayFrom1,
    kWeekdayName,
    kCentury,
    kYearOfCentury,
    kYear,
    kJulianDay,
    kJulianTimestamp,
    kLocalJulianTimestamp,
    kUnixSeconds,
  };

  struct Part {
    Field field = Field::kLiteral;
    // 0 for a count, which takes the digits that it needs.
    std::size_t width = 1;
    char literal = '\0';
  };

  // Throws an Error placed at `where`.
  DateFormat(std::string_view text, const Location& where);

  // It is one count, such as JTS, and nothing else.
  [[nodiscard]] bool IsCount() const;
  // It is YYYY-MM-DD HH:MI:SS.FFFFFF, or the start of that up to the day or further.
  [[nodiscard]] bool IsStandard() const { return standard_; }
  [[nodiscard]] bool GivesYear() const;
  [[nodiscard]] bool NeedsYear() const;
  [[nodiscard]] bool RepeatsMonth() const;
  [[nodiscard]] std::size_t Width() const;

  // Returns whether all of `text` fits the format.
  [[nodiscard]] bool Read(std::string_view text, DateFields& fields) const;

  // Takes from a value that is already a date or time the fields that the format names.
  void Copy(const Moment& from, DateFields& fields) const;

  // `moment` lies in the years 1 to 9999.
  void Append(const Moment& moment, std::string& text) const;

 private:
  [[nodiscard]] bool StandsAlone(std::size_t index) const;

  std::vector<Part> parts_;
  bool standard_ = false;
};

}  // namespace trailgate
