#pragma once

#include <gmp.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace trailgate {

// An exact number: a coefficient and a count of digits after the point, so 19.50 keeps its zero.
// It reuses its memory, so one that lives on allocates nothing once it has grown.
class Decimal {
 public:
  static constexpr std::int64_t kMaxExponent = 10'000;
  // Above all that PostgreSQL's numeric can hold.
  static constexpr std::int64_t kMaxDigits = 200'000;
  // The fewest places, and significant digits, of a quotient that has to be rounded.
  static constexpr std::int64_t kQuotientDigits = 20;

  Decimal() { mpz_init(coefficient_); }
  ~Decimal() { mpz_clear(coefficient_); }
  Decimal(const Decimal&) = delete;
  Decimal& operator=(const Decimal&) = delete;

  // Reads -12.50 or 1.5e-07, within the limits above.
  [[nodiscard]] bool Parse(std::string_view text);
  // Reads NaN, Infinity or -Infinity, which can be compared and printed but nothing more.
  [[nodiscard]] bool ParseNonFinite(std::string_view text);

  void Assign(const Decimal& other);
  void Negate();
  void Add(const Decimal& other);
  void Subtract(const Decimal& other);
  void Multiply(const Decimal& other);
  // Exact if the quotient terminates. The divisor of these two is not zero.
  void Divide(const Decimal& divisor);
  // Has the sign of the dividend.
  void Remainder(const Decimal& divisor);
  // Halves go away from zero. Negative `places` round to tens, hundreds and so on.
  void Round(std::int64_t places);

  [[nodiscard]] bool IsFinite() const { return rank_ == Rank::kFinite; }
  [[nodiscard]] bool IsZero() const { return IsFinite() && mpz_sgn(coefficient_) == 0; }
  [[nodiscard]] bool IsTooLong() const;
  [[nodiscard]] std::int64_t Scale() const { return scale_; }

  // Negative, zero or positive. As in PostgreSQL, NaN equals itself and is above all else.
  [[nodiscard]] int Compare(const Decimal& other) const;

  // Empty unless it is whole and fits.
  [[nodiscard]] std::optional<std::int64_t> ToInteger() const;

  // Replaces `text`. Never uses an exponent.
  void Print(std::string& text) const;

 private:
  enum class Rank : std::uint8_t { kMinusInfinity, kFinite, kInfinity, kNotANumber };

  [[nodiscard]] bool ParseShort(std::string_view text);
  void RaiseScale(std::int64_t scale);
  // The coefficient at a scale that is not below this one's; valid until the next call.
  [[nodiscard]] mpz_srcptr AtScale(std::int64_t scale) const;
  // The count of digits before the point; below 1, minus the count of zeros after it.
  [[nodiscard]] std::int64_t Magnitude() const;

  mpz_t coefficient_;
  std::int64_t scale_ = 0;
  Rank rank_ = Rank::kFinite;
};

}  // namespace trailgate
