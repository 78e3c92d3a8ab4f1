#include "mapping/conversion.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <functional>
#include <limits>

#include "base/text.h"
#include "mapping/value_parts.h"
#include "model/marked_value.h"
#include "model/money.h"
#include "model/number_text.h"

namespace trailgate {
namespace {

bool IsTimestamp(LogicalType type) {
  return type == LogicalType::kTimestamp || type == LogicalType::kTimestampTz;
}

bool IsFloat(LogicalType type) {
  return type == LogicalType::kFloat32 || type == LogicalType::kFloat64;
}

bool MayHaveFraction(LogicalType type) {
  return type == LogicalType::kDecimal || type == LogicalType::kAny || IsFloat(type);
}

bool IsNumber(LogicalType type) {
  return type == LogicalType::kInteger || type == LogicalType::kDecimal || IsFloat(type);
}

bool FitsLength(std::string_view text, std::int32_t length) {
  const auto starts_character = std::not_fn(IsContinuationByte);
  return std::ssize(text) <= length || std::ranges::count_if(text, starts_character) <= length;
}

bool FitsScale(std::string_view text, std::int32_t scale) {
  const std::optional<NumberText> number = ParseNumber(WithoutOuterSpaces(text));
  return !number || number->digits.empty() || -number->exponent <= scale;
}

// A value survives if the target prints the same number again, or holds the very same bits.
// A source may print a float with more digits than it needs, and those of the same type must pass.
template <typename Float>
bool FitsFloat(std::string_view text, bool from_float, bool may_be_same_type) {
  text = WithoutOuterSpaces(text);
  const std::optional<NumberText> number = ParseNumber(text);
  Float stored = 0;
  if (!number || std::from_chars(text.begin(), text.end(), stored).ec != std::errc()) {
    return true;
  }
  const auto decimals = std::max<std::ptrdiff_t>(std::ssize(number->digits) - 1, 0);
  if (may_be_same_type && decimals <= std::numeric_limits<Float>::max_digits10 &&
      ParseNumber(fmt::format("{:.{}e}", stored, decimals)) == number) {
    return true;
  }
  const std::string printed = fmt::format("{}", stored);
  if (!from_float) {
    return ParseNumber(printed) == number;
  }
  double original = 0;
  double reprinted = 0;
  std::from_chars(text.begin(), text.end(), original);
  std::from_chars(printed.data(), printed.data() + printed.size(), reprinted);
  return original == reprinted || original == static_cast<double>(stored);
}

bool FitsSeconds(std::string_view text, std::int32_t scale) {
  const std::size_t point = text.find('.', text.find(':'));
  if (point == std::string_view::npos) {
    return true;
  }
  std::string_view fraction = text.substr(point + 1);
  fraction = fraction.substr(0, fraction.find_first_not_of("0123456789"));
  return fraction.find_first_not_of('0', scale) == std::string_view::npos;
}

bool IsMidnight(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) {
    return true;
  }
  std::string_view time = text.substr(text.find_last_not_of("0123456789", colon - 1) + 1);
  time = time.substr(0, time.find_first_not_of("0123456789:."));
  return time.find_first_not_of("0:.") == std::string_view::npos;
}

// The last word of a type such as "interval day to minute". Empty for any other.
std::string_view LastIntervalField(std::string_view type) {
  return type.starts_with("interval ") ? type.substr(type.rfind(' ') + 1) : "";
}

// An interval drops all that is finer than its last field.
bool FitsIntervalField(std::string_view text, std::string_view field) {
  const auto has = [&](std::string_view unit) { return text.find(unit) != std::string_view::npos; };
  if (field == "year" || field == "month" || field == "day") {
    return IsMidnight(text) && (field == "day" || !has("day")) && (field != "year" || !has("mon"));
  }
  const std::size_t minutes = text.find(':');
  if ((field != "hour" && field != "minute") || minutes == std::string_view::npos) {
    return true;
  }
  const std::size_t dropped = field == "hour" ? minutes : text.find(':', minutes + 1);
  return text.find_first_not_of("0:.", dropped) == std::string_view::npos;
}

// 12.00 and 1e+06 are whole, though an integer column would not read them.
std::string_view AsWholeNumber(std::string_view text, Storage& storage) {
  constexpr std::int64_t kMostZeros = 20;
  const std::optional<NumberText> number = ParseNumber(text);
  if (!number || number->exponent < 0 || number->exponent > kMostZeros) {
    return text;
  }
  if (number->digits.empty()) {
    return "0";
  }
  return storage.Copy((number->negative ? "-" : "") + number->digits +
                      std::string(number->exponent, '0'));
}

ColumnType UnderlyingType(const TargetColumn& column) {
  ColumnType type = column.type;
  if (!column.underlying.empty()) {
    type.native = column.underlying;
  }
  return type;
}

}  // namespace

Conversion::Conversion(const ColumnType& from, const ColumnType& to)
    : method_(Choose(from, to)),
      reads_marks_(from.loose && !to.loose && to.logical != LogicalType::kOther),
      from_(from.logical),
      from_scale_(from.scale),
      supplied_as_(to.logical == LogicalType::kOther ? from.logical : to.logical),
      to_(to) {}

Conversion::Conversion(const ColumnType& from, const TargetColumn& to)
    : Conversion(from, UnderlyingType(to)) {
  const bool has_same_name = from.native == to.type.native;
  if ((!has_same_name || !to.underlying.empty()) && !IsRescaledMoney(to.type)) {
    CheckParts(to.parts, has_same_name);
  }
}

// The source does not say what its parts are, so each is checked as a text would be.
void Conversion::CheckParts(std::span<const InnerType> parts, bool may_be_same_type) {
  for (const InnerType& part : parts) {
    Conversion& inner = parts_.emplace_back(ColumnType{.logical = LogicalType::kText}, part.type);
    inner.may_be_same_type_ = may_be_same_type;
    inner.CheckParts(part.parts, may_be_same_type);
    if (!inner.IsPlain() && inner.method_ != Method::kTextToBinary) {
      method_ = Method::kCheckParts;
    }
  }
}

Conversion::Method Conversion::Choose(const ColumnType& from, const ColumnType& to) {
  const bool same = from.logical == to.logical;
  const auto unless = [](bool safe, Method check) { return safe ? Method::kPlain : check; };
  if (from.logical == LogicalType::kBoolean && IsNumber(to.logical)) {
    return Method::kBooleanToNumber;
  }
  if (DifferInCurrency(from, to)) {
    return Method::kImpossible;
  }
  if (IsRescaledMoney(from) != IsRescaledMoney(to)) {
    return IsRescaledMoney(from) ? Method::kMoneyToAmount : Method::kAmountToMoney;
  }
  switch (to.logical) {
    case LogicalType::kText:
      if (from.logical == LogicalType::kBinary) {
        return Method::kBinaryToText;
      }
      return unless(to.length == ColumnType::kUnlimited || (same && from.length <= to.length),
                    Method::kCheckLength);
    case LogicalType::kBinary:
      return same ? unless(!to.padded || from == to, Method::kCheckBytes) : Method::kTextToBinary;
    case LogicalType::kInteger:
      return unless(!MayHaveFraction(from.logical), Method::kWholeNumber);
    case LogicalType::kDecimal:
      return unless(to.scale == ColumnType::kUnlimited || (same && from.scale <= to.scale),
                    Method::kCheckScale);
    case LogicalType::kFloat32:
    case LogicalType::kFloat64:
      return unless((same || from.logical == LogicalType::kFloat32) && from.scale <= to.scale,
                    Method::kCheckFloat);
    case LogicalType::kDate:
      return unless(same, Method::kCheckMidnight);
    case LogicalType::kTime:
      if (IsTimestamp(from.logical) || from.logical == LogicalType::kOther) {
        return Method::kImpossible;
      }
      [[fallthrough]];
    case LogicalType::kTimestamp:
    case LogicalType::kTimestampTz:
      return unless(from.scale <= to.scale, Method::kCheckSeconds);
    case LogicalType::kOther:
      // Of these, money has a scale, and so have the seconds of intervals and zoned times.
      return unless(from.scale <= to.scale &&
                        (from.native == to.native || LastIntervalField(to.native).empty()),
                    Method::kCheckOther);
    default:
      return Method::kPlain;
  }
}

std::optional<std::string_view> Conversion::Apply(std::string_view text, Storage& storage) const {
  const std::optional<MarkedValue> marked = reads_marks_ ? ReadMark(text) : std::nullopt;
  if (!marked) {
    return ApplyAs(method_, from_, text, storage);
  }
  // A database would guess at the meaning of a stray 'yes' or 'today'.
  const bool is_number = marked->type == LogicalType::kInteger || IsFloat(marked->type);
  const bool to_string = to_.logical == LogicalType::kText || to_.logical == LogicalType::kBinary;
  if (!to_string && !(is_number && IsNumber(to_.logical))) {
    return std::nullopt;
  }
  return ApplyAs(Choose({.logical = marked->type}, to_), marked->type, marked->text, storage);
}

std::optional<std::string_view> Conversion::ApplyAs(Method method, LogicalType from,
                                                    std::string_view text, Storage& storage) const {
  bool fits = true;
  switch (method) {
    case Method::kPlain:
      break;
    case Method::kTextToBinary:
      text = storage.Copy("\\x" + ToHex(text));
      [[fallthrough]];
    case Method::kCheckBytes:
      // A shorter value would be filled up with zeros.
      fits = !to_.padded || (std::ssize(text) - 2) / 2 == to_.length;
      break;
    case Method::kBooleanToNumber:
      return text == "t" ? "1" : "0";
    case Method::kWholeNumber:
      return AsWholeNumber(text, storage);
    case Method::kBinaryToText:
      text = storage.Copy(FromHex(text.substr(std::min<std::size_t>(2, text.size()))));
      [[fallthrough]];
    case Method::kCheckLength:
      fits = FitsLength(text, to_.length);
      break;
    case Method::kCheckScale:
      fits = FitsScale(text, to_.scale);
      break;
    case Method::kCheckFloat:
      fits = supplied_as_ == LogicalType::kFloat32
                 ? FitsFloat<float>(text, IsFloat(from), may_be_same_type_)
                 : FitsFloat<double>(text, IsFloat(from), may_be_same_type_);
      fits = fits && (to_.scale == ColumnType::kUnlimited || FitsScale(text, to_.scale));
      break;
    case Method::kCheckSeconds:
      fits = FitsSeconds(text, to_.scale);
      break;
    case Method::kCheckMidnight:
      fits = IsMidnight(text);
      break;
    case Method::kCheckOther:
      fits = FitsScale(text, to_.scale) && FitsSeconds(text, to_.scale) &&
             FitsIntervalField(text, LastIntervalField(to_.native));
      break;
    case Method::kCheckParts:
      fits = PartsFit(text, storage);
      break;
    case Method::kMoneyToAmount: {
      const std::optional<std::string> amount = AmountOfMoney(text, from_scale_);
      const ColumnType decimal{.logical = LogicalType::kDecimal, .scale = from_scale_};
      return amount ? ApplyAs(Choose(decimal, to_), decimal.logical, storage.Copy(*amount), storage)
                    : std::nullopt;
    }
    case Method::kAmountToMoney: {
      const std::optional<std::string> money = MoneyOfAmount(WithoutOuterSpaces(text), to_.scale);
      return money ? std::optional(storage.Copy(*money)) : std::nullopt;
    }
    case Method::kImpossible:
      fits = false;
      break;
  }
  return fits ? std::optional(text) : std::nullopt;
}

bool Conversion::PartsFit(std::string_view text, Storage& storage) const {
  return AllParts(
      text, !parts_.front().parts_.empty(), [&](std::string_view part, std::size_t place) {
        return parts_[std::min(place, parts_.size() - 1)].Apply(part, storage).has_value();
      });
}

}  // namespace trailgate
