#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace trailgate {

// From 00 to 99.
inline constexpr auto kDigitPairs = [] {
  std::array<std::array<char, 2>, 100> pairs{};
  for (std::size_t number = 0; number < pairs.size(); ++number) {
    pairs[number] = {static_cast<char>('0' + (number / 10)),
                     static_cast<char>('0' + (number % 10))};
  }
  return pairs;
}();

// With zeros in front up to `width` digits, and only the last of them if there are more. Returns
// their end.
inline char* WriteDigits(char* out, std::uint64_t number, std::size_t width) {
  std::size_t left = width;
  for (; left >= 2; left -= 2, number /= 100) {
    std::memcpy(out + left - 2, kDigitPairs[number % 100].data(), 2);
  }
  if (left == 1) {
    *out = static_cast<char>('0' + (number % 10));
  }
  return out + width;
}

}  // namespace trailgate
