#include "connectors/mysql/binlog/number_text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/digits.h"

namespace trailgate::mysql::binlog {
namespace {

// A decimal is stored as groups of nine digits, counted outwards from the point.
constexpr std::size_t kGroupDigits = 9;
constexpr std::array<std::uint8_t, 10> kGroupBytes = {0, 1, 1, 2, 2, 3, 3, 4, 4, 4};

// The shortest digits that read back, with an exponent where PostgreSQL would print one.
template <typename Real>
char* WriteShortest(char* out, Real number, Real exponent_from) {
  const Real size = std::abs(number);
  const bool is_plain = size == 0 || (size >= static_cast<Real>(1e-4) && size < exponent_from);
  return std::to_chars(out, out + kMostScalarBytes, number,
                       is_plain ? std::chars_format::fixed : std::chars_format::scientific)
      .ptr;
}

// The first bit is set unless the number is negative, in which case all others are inverted.
class DecimalGroups {
 public:
  explicit DecimalGroups(Bytes& in) : in_(in), is_negative_(Bytes(in).Byte() < 0x80) {}

  [[nodiscard]] bool IsNegative() const { return is_negative_; }

  char* Write(char* out, std::size_t digits) {
    if (digits == 0) {
      return out;
    }
    const unsigned bits = 8U * kGroupBytes[digits];
    std::uint64_t group = in_.Big(kGroupBytes[digits]);
    group ^= is_first_ ? std::uint64_t{1} << (bits - 1) : 0;
    group ^= is_negative_ ? (std::uint64_t{1} << bits) - 1 : 0;
    is_first_ = false;
    return WriteDigits(out, group, digits);
  }

  char* WriteWhole(char* out, std::size_t digits) {
    for (std::size_t left = digits / kGroupDigits; left > 0; --left) {
      out = Write(out, kGroupDigits);
    }
    return out;
  }

 private:
  Bytes& in_;
  bool is_negative_;
  bool is_first_ = true;
};

}  // namespace

char* WriteReal(char* out, float number) {
  return WriteShortest(out, number, 1e6F);
}

char* WriteReal(char* out, double number) {
  return WriteShortest(out, number, 1e15);
}

char* WriteDecimal(char* out, Bytes& in, std::size_t precision, std::size_t scale) {
  DecimalGroups groups(in);
  if (groups.IsNegative()) {
    *out++ = '-';
  }
  const std::size_t whole = precision - scale;
  *out = '0';
  char* const point = groups.WriteWhole(groups.Write(out + 1, whole % kGroupDigits), whole);
  char* const first = std::find_if(out, point - 1, [](char digit) { return digit != '0'; });
  out = std::copy(first, point, out);
  if (scale == 0) {
    return out;
  }
  *out++ = '.';
  return groups.Write(groups.WriteWhole(out, scale), scale % kGroupDigits);
}

char* WriteHex(char* out, std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  for (const char byte : bytes) {
    *out++ = kDigits[static_cast<std::uint8_t>(byte) >> 4U];
    *out++ = kDigits[static_cast<std::uint8_t>(byte) & 15U];
  }
  return out;
}

}  // namespace trailgate::mysql::binlog
