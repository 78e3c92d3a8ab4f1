#include "mapping/value_likeness.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/text.h"
#include "expr/moment.h"
#include "mapping/canonical_forms.h"

namespace trailgate {
namespace {

template <typename Plain>
void AppendBytesOf(const Plain& value, std::string& out) {
  out.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

bool AppendBoolean(std::string_view text, std::string& out) {
  constexpr auto kTrue = std::to_array<std::string_view>({"t", "1", "true", "y", "yes", "on"});
  constexpr auto kFalse = std::to_array<std::string_view>({"f", "0", "false", "n", "no", "off"});
  const auto is_text = [&](std::string_view word) { return EqualsIgnoreCase(word, text); };
  const bool is_true = std::ranges::any_of(kTrue, is_text);
  if (!is_true && std::ranges::none_of(kFalse, is_text)) {
    return false;
  }
  out += is_true ? 't' : 'f';
  return true;
}

template <typename Float>
bool AppendFloat(std::string_view text, bool signs_zero, std::string& out) {
  text.remove_prefix(text.starts_with('+') ? 1 : 0);
  Float number = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  if (failure != std::errc() || end != text.end()) {
    return false;
  }
  if (std::isnan(number)) {
    number = std::numeric_limits<Float>::quiet_NaN();
  } else if (number == 0 && !signs_zero) {
    number = 0;
  }
  AppendBytesOf(number, out);
  return true;
}

bool AppendMoment(const std::optional<Moment>& moment, std::string& out) {
  if (moment) {
    AppendBytesOf(*moment, out);
  }
  return moment.has_value();
}

bool AppendUuid(std::string_view text, std::string& out) {
  std::string digits = LowerCase(text);
  std::erase_if(digits, [](char c) { return c == '-' || c == '{' || c == '}'; });
  out += digits;
  return true;
}

}  // namespace

ValueLikeness::ValueLikeness(const ColumnType& from, const ColumnType& to, bool copied)
    : method_(Choose(to.logical == LogicalType::kOther ? ColumnType{.logical = from.logical} : to,
                     copied && from == to)),
      signs_zero_(copied && from == to) {}

ValueLikeness::Method ValueLikeness::Choose(const ColumnType& type, bool same_type) {
  // How many digits a float is printed with depends on the server's version.
  if (type.logical == LogicalType::kFloat32 || type.logical == LogicalType::kFloat64) {
    return type.logical == LogicalType::kFloat32 ? Method::kFloat32 : Method::kFloat64;
  }
  if (type.padded && type.length != ColumnType::kUnlimited) {
    return Method::kUnpadded;
  }
  if (same_type) {
    return Method::kExact;
  }
  switch (type.logical) {
    case LogicalType::kBoolean:
      return Method::kBoolean;
    case LogicalType::kInteger:
    case LogicalType::kDecimal:
      return Method::kNumber;
    case LogicalType::kDate:
    case LogicalType::kTimestamp:
    case LogicalType::kTimestampTz:
      return Method::kMoment;
    case LogicalType::kTime:
      return Method::kTimeOfDay;
    case LogicalType::kUuid:
      return Method::kUuid;
    case LogicalType::kJson:
      return Method::kJson;
    default:
      return Method::kExact;
  }
}

void ValueLikeness::Append(std::string_view text, std::string& out) const {
  // The last byte keeps a parsed value apart from any text that happens to have its bytes.
  if (AppendParsed(text, out)) {
    out += 'p';
  } else {
    out += method_ == Method::kUnpadded ? WithoutTrailingSpaces(text) : text;
    out += 'x';
  }
}

bool ValueLikeness::AppendParsed(std::string_view text, std::string& out) const {
  switch (method_) {
    case Method::kExact:
    case Method::kUnpadded:
      break;
    case Method::kBoolean:
      return AppendBoolean(WithoutOuterSpaces(text), out);
    case Method::kNumber:
      return AppendCanonicalNumber(WithoutOuterSpaces(text), out);
    case Method::kFloat32:
      return AppendFloat<float>(WithoutOuterSpaces(text), signs_zero_, out);
    case Method::kFloat64:
      return AppendFloat<double>(WithoutOuterSpaces(text), signs_zero_, out);
    case Method::kMoment:
      return AppendMoment(ParseMoment(WithoutOuterSpaces(text)), out);
    case Method::kTimeOfDay:
      return AppendMoment(ParseTimeOfDay(WithoutOuterSpaces(text)), out);
    case Method::kUuid:
      return AppendUuid(text, out);
    case Method::kJson:
      return AppendCanonicalJson(text, out);
  }
  return false;
}

}  // namespace trailgate
