#include "model/number_text.h"

#include <charconv>

namespace trailgate {
namespace {

constexpr std::string_view kDigits = "0123456789";

// Returns whether there was a minus.
bool TakeSign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) {
    text.remove_prefix(1);
  }
  return negative;
}

std::string_view TakeDigits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of(kDigits));
  text.remove_prefix(digits.size());
  return digits;
}

}  // namespace

std::optional<NumberText> ParseNumber(std::string_view text) {
  NumberText number;
  number.negative = TakeSign(text);
  number.digits = TakeDigits(text);
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    const std::string_view fraction = TakeDigits(text);
    number.digits += fraction;
    number.exponent = -static_cast<std::int64_t>(fraction.size());
  }
  if (text.starts_with('e') || text.starts_with('E')) {
    text.remove_prefix(1);
    const bool shrinks = TakeSign(text);
    const std::string_view digits = TakeDigits(text);
    std::int32_t power = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), power).ec != std::errc()) {
      return std::nullopt;
    }
    number.exponent += shrinks ? -power : power;
  }
  if (number.digits.empty() || !text.empty()) {
    return std::nullopt;
  }

  const std::size_t last = number.digits.find_last_not_of('0');
  if (last == std::string::npos) {
    return NumberText();
  }
  number.exponent += static_cast<std::int64_t>(number.digits.size() - last - 1);
  number.digits.resize(last + 1);
  number.digits.erase(0, number.digits.find_first_not_of('0'));
  return number;
}

}  // namespace trailgate
