#include "model/money.h"

#include <algorithm>

#include "model/number_text.h"

namespace trailgate {
namespace {

constexpr std::size_t kDigitsInGroup = 3;

// Keeps the digits, but gives them `to` decimals in place of `from`.
std::optional<std::string> MovePoint(std::string_view text, std::int32_t from, std::int32_t to) {
  const std::optional<NumberText> number = ParseNumber(text);
  const std::int64_t zeros = !number || number->digits.empty() ? 0 : number->exponent + from;
  if (!number || zeros < 0 || zeros > kRescaledMoneyLength) {
    return std::nullopt;
  }
  std::string digits = number->digits + std::string(zeros, '0');
  digits.insert(0, std::max<std::ptrdiff_t>(to + 1 - std::ssize(digits), 0), '0');
  if (to > 0) {
    digits.insert(digits.size() - to, ".");
  }
  return number->negative ? '-' + digits : digits;
}

bool IsUsualMoney(const ColumnType& type) {
  return type.logical == LogicalType::kOther && !IsRescaledMoney(type) &&
         (type.scale == kUsualMoneyScale || type.native == "money[]");
}

}  // namespace

bool DifferInCurrency(const ColumnType& from, const ColumnType& to) {
  if (IsRescaledMoney(from)) {
    return IsRescaledMoney(to) ? from.scale != to.scale : IsUsualMoney(to);
  }
  return IsUsualMoney(from) && IsRescaledMoney(to);
}

std::optional<std::string> AmountOfMoney(std::string_view text, std::int32_t scale) {
  std::string number(text);
  std::erase_if(number, [](char each) { return each == '$' || each == ','; });
  return MovePoint(number, kUsualMoneyScale, scale);
}

std::optional<std::string> MoneyOfAmount(std::string_view amount, std::int32_t scale) {
  std::optional<std::string> text = MovePoint(amount, scale, kUsualMoneyScale);
  if (!text) {
    return std::nullopt;
  }
  const std::size_t first_digit = text->starts_with('-') ? 1 : 0;
  for (std::size_t end = text->find('.'); end > first_digit + kDigitsInGroup;) {
    end -= kDigitsInGroup;
    text->insert(end, ",");
  }
  return text->insert(first_digit, "$");
}

}  // namespace trailgate
