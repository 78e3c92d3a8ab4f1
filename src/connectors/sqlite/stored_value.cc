#include "connectors/sqlite/stored_value.h"

#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>

#include "base/text.h"
#include "model/marked_value.h"

namespace trailgate::sqlite {
namespace {

template <typename Number>
std::optional<Number> Parse(std::string_view text) {
  Number number = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  return failure == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

// Whether a numeric column would take the text for a number.
bool LooksNumeric(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\n\v\f\r";
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  text = text.substr(0, text.find_last_not_of(kSpaces) + 1);
  if (text.starts_with('+')) {
    text.remove_prefix(1);
  }
  double ignored = 0;
  return !text.empty() && text.find_first_not_of("0123456789+-.eE") == std::string_view::npos &&
         std::from_chars(text.begin(), text.end(), ignored).ptr == text.end();
}

// Text survives in a numeric column if it is no number, or is just how SQLite prints one.
std::optional<SqlValue> TextInNumericColumn(std::string_view text, Affinity affinity) {
  if (!LooksNumeric(text)) {
    return text;
  }
  const std::optional<std::int64_t> integer = Parse<std::int64_t>(text);
  if (integer && affinity != Affinity::kReal && std::to_string(*integer) == text) {
    return *integer;
  }
  const std::optional<double> real = Parse<double>(text);
  if (!real || (affinity != Affinity::kReal && std::trunc(*real) == *real)) {
    return std::nullopt;
  }
  std::array<char, 32> printed = {};
  sqlite3_snprintf(printed.size(), printed.data(), "%!.15g", *real);
  return text == printed.data() ? std::optional<SqlValue>(*real) : std::nullopt;
}

std::string_view WithoutTrailingZeros(std::string_view decimal) {
  if (decimal.find('.') == std::string_view::npos) {
    return decimal;
  }
  const std::size_t last = decimal.find_last_not_of('0');
  return decimal.substr(0, decimal[last] == '.' ? last : last + 1);
}

std::optional<SqlValue> DecimalInNumericColumn(std::string_view text, Affinity affinity) {
  const std::string_view digits = WithoutTrailingZeros(text);
  if (const auto integer = Parse<std::int64_t>(digits); integer && affinity != Affinity::kReal) {
    return *integer;
  }
  if (!LooksNumeric(text)) {
    return text;
  }
  const std::optional<double> real = Parse<double>(digits);
  if (!real) {
    return std::nullopt;
  }
  std::array<char, 400> shortest;
  const auto printed =
      std::to_chars(shortest.begin(), shortest.end(), *real, std::chars_format::fixed);
  return digits == std::string_view(shortest.begin(), printed.ptr) ? std::optional<SqlValue>(*real)
                                                                   : std::nullopt;
}

// The values that SQLite has a type of its own for.
std::optional<SqlValue> NativeValue(std::string_view text, LogicalType type, Affinity affinity) {
  if (type == LogicalType::kBoolean && (text == "t" || text == "f")) {
    return std::int64_t{text == "t" ? 1 : 0};
  }
  if (type == LogicalType::kInteger && affinity != Affinity::kReal) {
    return Parse<std::int64_t>(text);
  }
  if (type == LogicalType::kFloat32 || type == LogicalType::kFloat64) {
    // SQLite would store NaN as NULL.
    if (const std::optional<double> real = Parse<double>(text); real && !std::isnan(*real)) {
      return *real;
    }
  }
  return std::nullopt;
}

LogicalType TypeOfAny(std::string_view text) {
  if (const auto integer = Parse<std::int64_t>(text); integer && std::to_string(*integer) == text) {
    return LogicalType::kInteger;
  }
  const std::optional<double> real = Parse<double>(text);
  const bool is_real = real && std::isfinite(*real) && RealText(*real, LogicalType::kAny) == text;
  return is_real ? LogicalType::kFloat64 : LogicalType::kText;
}

}  // namespace

// SQLite's own text for it has only 15 digits.
std::string RealText(double number, LogicalType type) {
  if (std::isinf(number)) {
    return number < 0 ? "-Infinity" : "Infinity";
  }
  const bool may_have_exponent =
      type == LogicalType::kFloat32 || type == LogicalType::kFloat64 || type == LogicalType::kAny;
  std::array<char, 400> digits;
  const auto printed = may_have_exponent ? std::to_chars(digits.begin(), digits.end(), number)
                                         : std::to_chars(digits.begin(), digits.end(), number,
                                                         std::chars_format::fixed);
  const std::string text(digits.begin(), printed.ptr);
  const bool looks_whole = text.find_first_of(".e") == std::string::npos;
  return type == LogicalType::kAny && looks_whole ? text + ".0" : text;
}

// The rules, and their order, are those of "Datatypes In SQLite".
Affinity AffinityOf(std::string_view declared_type, bool strict_table) {
  const std::string type = UpperCase(declared_type);
  const auto has = [&](std::string_view part) { return type.find(part) != std::string::npos; };
  if (has("INT")) {
    return Affinity::kInteger;
  }
  if (has("CHAR") || has("CLOB") || has("TEXT")) {
    return Affinity::kText;
  }
  if (has("BLOB") || type.empty() || (strict_table && type == "ANY")) {
    return Affinity::kNone;
  }
  return has("REAL") || has("FLOA") || has("DOUB") ? Affinity::kReal : Affinity::kNumeric;
}

std::optional<SqlValue> StoredValue(std::string_view text, LogicalType type, Affinity affinity) {
  if (const std::optional<MarkedValue> marked = ReadMark(text)) {
    text = marked->text;
    type = marked->type;
  } else if (type == LogicalType::kAny) {
    type = TypeOfAny(text);
  }
  if (type == LogicalType::kBinary && text.starts_with("\\x")) {
    return Blob{FromHex(text.substr(2))};
  }
  if (affinity == Affinity::kText) {
    return text;
  }
  if (std::optional<SqlValue> native = NativeValue(text, type, affinity)) {
    return native;
  }
  if (affinity == Affinity::kNone) {
    return text;
  }
  return type == LogicalType::kInteger || type == LogicalType::kDecimal
             ? DecimalInNumericColumn(text, affinity)
             : TextInNumericColumn(text, affinity);
}

}  // namespace trailgate::sqlite
