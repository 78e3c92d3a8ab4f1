#include "model/date_text.h"

#include <algorithm>
#include <charconv>
#include <chrono>

namespace trailgate {

bool IsBadDate(std::string_view text) {
  // Years of more digits, and years BC, come only from engines that check their dates.
  if (text.size() < 10 || text[4] != '-' || text[7] != '-' || text.ends_with("BC")) {
    return false;
  }
  const auto part = [&](std::size_t at, std::size_t digits) {
    unsigned number = 0;
    std::from_chars(text.begin() + at, text.begin() + at + digits, number);
    return number;
  };
  const std::chrono::year_month_day date(std::chrono::year(static_cast<int>(part(0, 4))),
                                         std::chrono::month(part(5, 2)),
                                         std::chrono::day(part(8, 2)));
  return part(0, 4) == 0 || !date.ok();
}

bool IsPlainDate(std::string_view text) {
  const auto fits = [](char given, char wanted) {
    return wanted == '0' ? given >= '0' && given <= '9' : given == wanted;
  };
  return std::ranges::equal(text, std::string_view("0000-00-00"), fits) && !IsBadDate(text);
}

bool HasDate(LogicalType type) {
  return type == LogicalType::kDate || type == LogicalType::kTimestamp ||
         type == LogicalType::kTimestampTz;
}

}  // namespace trailgate
