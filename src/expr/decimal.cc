#include "expr/decimal.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "model/number_text.h"

namespace trailgate {
namespace {

// So many digits always fit 64 bits.
constexpr std::int64_t kShortDigits = 18;

class Integer {
 public:
  Integer() { mpz_init(&value_); }
  ~Integer() { mpz_clear(&value_); }
  Integer(const Integer&) = delete;
  Integer& operator=(const Integer&) = delete;

  mpz_ptr Get() { return &value_; }

 private:
  __mpz_struct value_{};
};

// result = number * 10^places
void Shift(mpz_ptr result, mpz_srcptr number, std::int64_t places) {
  if (places <= kShortDigits) {
    std::uint64_t factor = 1;
    for (std::int64_t i = 0; i < places; ++i) {
      factor *= 10;
    }
    mpz_mul_ui(result, number, factor);
    return;
  }
  static thread_local Integer factor;
  mpz_ui_pow_ui(factor.Get(), 10, places);
  mpz_mul(result, number, factor.Get());
}

void DivideRounding(mpz_ptr number, mpz_srcptr divisor) {
  static thread_local Integer rest;
  const bool negative = mpz_sgn(number) != mpz_sgn(divisor);
  mpz_tdiv_qr(number, rest.Get(), number, divisor);
  mpz_mul_2exp(rest.Get(), rest.Get(), 1);
  if (mpz_cmpabs(rest.Get(), divisor) >= 0) {
    (negative ? mpz_sub_ui : mpz_add_ui)(number, number, 1);
  }
}

// Returns how many there were. mpz_remove() allocates, so it is kept for long numbers.
mp_bitcnt_t RemoveFives(mpz_ptr number) {
  if (mpz_size(number) > 1) {
    Integer five;
    mpz_set_ui(five.Get(), 5);
    return mpz_remove(number, number, five.Get());
  }
  mp_bitcnt_t fives = 0;
  for (; mpz_divisible_ui_p(number, 5) != 0; ++fives) {
    mpz_divexact_ui(number, number, 5);
  }
  return fives;
}

// A fraction in its lowest terms terminates if its denominator has only twos and fives.
std::optional<std::int64_t> PlacesOfQuotient(mpz_srcptr dividend, mpz_srcptr divisor) {
  static thread_local Integer denominator;
  mpz_ptr rest = denominator.Get();
  mpz_gcd(rest, dividend, divisor);
  mpz_divexact(rest, divisor, rest);
  const mp_bitcnt_t twos = mpz_scan1(rest, 0);
  mpz_tdiv_q_2exp(rest, rest, twos);
  const mp_bitcnt_t fives = RemoveFives(rest);
  if (mpz_cmpabs_ui(rest, 1) != 0) {
    return std::nullopt;
  }
  return std::max(twos, fives);
}

// The places that valid number text is written with, which ParseNumber() does not keep.
std::optional<std::int64_t> WrittenScale(std::string_view text) {
  const std::size_t mark = std::min(text.find_first_of("eE"), text.size());
  std::int64_t exponent = 0;
  if (mark < text.size()) {
    std::from_chars(text.data() + mark + (text[mark + 1] == '+' ? 2 : 1), text.end(), exponent);
  }
  if (std::abs(exponent) > Decimal::kMaxExponent) {
    return std::nullopt;
  }
  const std::size_t point = text.find('.');
  const auto places = static_cast<std::int64_t>(point < mark ? mark - point - 1 : 0);
  return std::max<std::int64_t>(places - exponent, 0);
}

}  // namespace

bool Decimal::ParseShort(std::string_view text) {
  if (std::ssize(text) > kShortDigits) {
    return false;
  }
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  std::int64_t digits = 0;
  std::int64_t places = -1;
  for (const char character : text) {
    if (character >= '0' && character <= '9') {
      digits = (digits * 10) + (character - '0');
      places += places >= 0 ? 1 : 0;
    } else if (character == '.' && places < 0) {
      places = 0;
    } else {
      return false;
    }
  }
  mpz_set_si(coefficient_, negative ? -digits : digits);
  scale_ = std::max<std::int64_t>(places, 0);
  return !text.empty() && places != 0;
}

bool Decimal::Parse(std::string_view text) {
  rank_ = Rank::kFinite;
  if (ParseShort(text)) {
    return true;
  }
  const std::optional<NumberText> number =
      std::ssize(text) <= kMaxDigits ? ParseNumber(text) : std::nullopt;
  const std::optional<std::int64_t> scale = number ? WrittenScale(text) : std::nullopt;
  if (!number || !scale) {
    return false;
  }
  mpz_set_str(coefficient_, number->digits.empty() ? "0" : number->digits.c_str(), 10);
  if (number->negative) {
    Negate();
  }
  scale_ = -number->exponent;
  RaiseScale(*scale);
  return true;
}

bool Decimal::ParseNonFinite(std::string_view text) {
  if (text == "NaN") {
    rank_ = Rank::kNotANumber;
  } else if (text == "Infinity") {
    rank_ = Rank::kInfinity;
  } else {
    rank_ = text == "-Infinity" ? Rank::kMinusInfinity : Rank::kFinite;
  }
  return !IsFinite();
}

void Decimal::Assign(const Decimal& other) {
  mpz_set(coefficient_, other.coefficient_);
  scale_ = other.scale_;
  rank_ = other.rank_;
}

void Decimal::Negate() {
  mpz_neg(coefficient_, coefficient_);
}

void Decimal::Add(const Decimal& other) {
  RaiseScale(other.scale_);
  mpz_add(coefficient_, coefficient_, other.AtScale(scale_));
}

void Decimal::Subtract(const Decimal& other) {
  RaiseScale(other.scale_);
  mpz_sub(coefficient_, coefficient_, other.AtScale(scale_));
}

void Decimal::Multiply(const Decimal& other) {
  mpz_mul(coefficient_, coefficient_, other.coefficient_);
  scale_ += other.scale_;
}

void Decimal::Divide(const Decimal& divisor) {
  std::int64_t scale = 0;
  if (const auto places = PlacesOfQuotient(coefficient_, divisor.coefficient_)) {
    scale = std::max<std::int64_t>(scale_ - divisor.scale_ + *places, 0);
  } else {
    const std::int64_t zeros = std::max<std::int64_t>(divisor.Magnitude() - Magnitude(), 0);
    scale = std::max(scale_, kQuotientDigits + zeros);
  }
  RaiseScale(scale + divisor.scale_);
  DivideRounding(coefficient_, divisor.coefficient_);
  scale_ = scale;
}

void Decimal::Remainder(const Decimal& divisor) {
  RaiseScale(divisor.scale_);
  mpz_tdiv_r(coefficient_, coefficient_, divisor.AtScale(scale_));
}

void Decimal::Round(std::int64_t places) {
  if (places < scale_) {
    static thread_local Integer unit;
    mpz_ui_pow_ui(unit.Get(), 10, scale_ - places);
    DivideRounding(coefficient_, unit.Get());
    scale_ = places;
  }
  RaiseScale(std::max<std::int64_t>(places, 0));
}

bool Decimal::IsTooLong() const {
  return scale_ > kMaxDigits ||
         (mpz_size(coefficient_) > 1 && mpz_sizeinbase(coefficient_, 10) > kMaxDigits);
}

int Decimal::Compare(const Decimal& other) const {
  if (!IsFinite() || !other.IsFinite()) {
    return static_cast<int>(rank_) - static_cast<int>(other.rank_);
  }
  const std::int64_t scale = std::max(scale_, other.scale_);
  return mpz_cmp(AtScale(scale), other.AtScale(scale));
}

std::optional<std::int64_t> Decimal::ToInteger() const {
  Decimal whole;
  whole.Assign(*this);
  whole.Round(0);
  if (!IsFinite() || whole.Compare(*this) != 0 || mpz_fits_slong_p(whole.coefficient_) == 0) {
    return std::nullopt;
  }
  return mpz_get_si(whole.coefficient_);
}

void Decimal::Print(std::string& text) const {
  if (!IsFinite()) {
    text = rank_ == Rank::kMinusInfinity ? "-" : "";
    text += rank_ == Rank::kNotANumber ? "NaN" : "Infinity";
    return;
  }
  if (mpz_fits_slong_p(coefficient_) != 0) {
    const fmt::format_int digits(mpz_get_si(coefficient_));
    text.assign(digits.data(), digits.size());
  } else {
    text.resize(mpz_sizeinbase(coefficient_, 10) + 2);
    text.resize(std::strlen(mpz_get_str(text.data(), 10, coefficient_)));
  }
  if (scale_ > 0) {
    const std::int64_t sign = text.starts_with('-') ? 1 : 0;
    if (const std::int64_t zeros = sign + scale_ + 1 - std::ssize(text); zeros > 0) {
      text.insert(sign, zeros, '0');
    }
    text.insert(text.size() - scale_, 1, '.');
  }
}

void Decimal::RaiseScale(std::int64_t scale) {
  if (scale > scale_) {
    Shift(coefficient_, coefficient_, scale - scale_);
    scale_ = scale;
  }
}

mpz_srcptr Decimal::AtScale(std::int64_t scale) const {
  if (scale == scale_) {
    return coefficient_;
  }
  static thread_local Integer shifted;
  Shift(shifted.Get(), coefficient_, scale - scale_);
  return shifted.Get();
}

std::int64_t Decimal::Magnitude() const {
  // GMP's count may be one too many.
  const std::size_t digits = mpz_sizeinbase(coefficient_, 10);
  static thread_local Integer least;
  mpz_ui_pow_ui(least.Get(), 10, digits - 1);
  const bool overcounted = mpz_cmpabs(coefficient_, least.Get()) < 0;
  return static_cast<std::int64_t>(digits) - (overcounted ? 1 : 0) - scale_;
}

}  // namespace trailgate
