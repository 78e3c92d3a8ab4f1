#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace trailgate {

// A finite number in its one shortest form: `digits` times ten to the `exponent`.
struct NumberText {
  bool negative = false;
  // With no leading or trailing zeros, so empty for zero.
  std::string digits;
  std::int64_t exponent = 0;

  bool operator==(const NumberText&) const = default;
};

// Reads -12.50 or 1.5e-07. Empty for anything else, NaN and Infinity included.
[[nodiscard]] std::optional<NumberText> ParseNumber(std::string_view text);

}  // namespace trailgate
