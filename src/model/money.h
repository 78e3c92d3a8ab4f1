#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/column_type.h"

// PostgreSQL's money is a count of a currency's smallest units, and only the database's lc_monetary
// says how many decimals the currency has. Its text is always that count as dollars and cents, so
// 1,234 yen read $12.34.
namespace trailgate {

inline constexpr std::int32_t kUsualMoneyScale = 2;

// No other kOther type has a length, so this one marks money whose text is not its amount.
inline constexpr std::int32_t kRescaledMoneyLength = 19;

// Its scale is then the currency's.
[[nodiscard]] inline bool IsRescaledMoney(const ColumnType& type) {
  return type.logical == LogicalType::kOther && type.length == kRescaledMoneyLength;
}

// Both are PostgreSQL's money, and the same count would be another amount.
[[nodiscard]] bool DifferInCurrency(const ColumnType& from, const ColumnType& to);

// The amount, as a decimal, that a text stands for in a currency of that scale. Empty for an array.
[[nodiscard]] std::optional<std::string> AmountOfMoney(std::string_view text, std::int32_t scale);

// The reverse, as PostgreSQL prints it. Empty unless the currency holds that number exactly.
[[nodiscard]] std::optional<std::string> MoneyOfAmount(std::string_view amount, std::int32_t scale);

}  // namespace trailgate
