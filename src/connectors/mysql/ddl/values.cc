#include "connectors/mysql/ddl/values.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.h"
#include "connectors/mysql/binlog/number_text.h"
#include "connectors/mysql/scanning.h"
#include "connectors/mysql/types.h"
#include "model/number_text.h"

namespace trailgate::mysql::ddl {
namespace {

using Text = std::optional<std::string>;

// The one literal that it is, with its sign; or else the end.
Token LiteralOf(Tokens tokens) {
  using enum Token::Kind;
  while (tokens.size() > 2 && tokens.front().IsOneOf("(") && tokens.back().IsOneOf(")")) {
    tokens = tokens.subspan(1, tokens.size() - 2);
  }
  if (tokens.size() == 2 && tokens[0].IsOneOf("+ -") && tokens[1].kind == kNumber) {
    return {kNumber, (tokens[0].IsOneOf("-") ? "-" : "") + tokens[1].text};
  }
  if (tokens.size() == 2 && tokens[0].IsOneOf("_utf8 _utf8mb3 _utf8mb4 _latin1 _ascii _binary") &&
      tokens[1].kind == kString && IsAsciiText(tokens[1].text)) {
    return tokens[1];
  }
  if (tokens.size() == 1 && tokens[0].IsOneOf("true false")) {
    return {kNumber, tokens[0].IsOneOf("true") ? "1" : "0"};
  }
  return tokens.size() == 1 ? tokens[0] : Token();
}

// Without parentheses around it, and with the column's own digits.
bool IsCurrentTime(Tokens tokens, const ColumnType& type) {
  return (type.logical == LogicalType::kTimestamp || type.logical == LogicalType::kTimestampTz) &&
         tokens.front().IsOneOf("current_timestamp now localtime localtimestamp") &&
         (tokens.size() < 4 || tokens[2].text == std::to_string(type.scale));
}

Text FixedPoint(const std::string& text, std::int64_t scale) {
  constexpr std::int64_t kMostDigits = 65;
  const std::optional<NumberText> number = ParseNumber(text);
  if (!number || scale > kMostDigits || number->exponent < -scale ||
      number->exponent > kMostDigits) {
    return std::nullopt;
  }
  std::string digits = number->digits;
  digits.append(digits.empty() ? 0 : number->exponent + scale, '0');
  digits.insert(0, std::max<std::int64_t>(scale + 1 - std::ssize(digits), 0), '0');
  if (scale > 0) {
    digits.insert(digits.size() - scale, ".");
  }
  return (number->negative && !number->digits.empty() ? "-" : "") + digits;
}

Text IntegerValue(const Token& literal, const std::string& base) {
  if (literal.kind == Token::Kind::kBits) {
    const bool is_hex = literal.text.find('x') != std::string::npos;
    std::uint64_t number = 0;
    std::from_chars(literal.text.data() + 2, literal.text.data() + literal.text.size(), number,
                    is_hex ? 16 : 2);
    return base == "bit" ? Text(std::to_string(number)) : std::nullopt;
  }
  if ((base == "bit" && literal.kind == Token::Kind::kString) ||
      (base == "year" && !HasShape(literal.text, "0000"))) {
    return std::nullopt;
  }
  return FixedPoint(literal.text, 0);
}

Text RealValue(const std::string& text, const ColumnType& type) {
  if (!ParseNumber(text) || (type.scale != ColumnType::kUnlimited && !FixedPoint(text, 0))) {
    return std::nullopt;
  }
  double number = 0;
  const char* const start = text.data() + (text.starts_with('+') ? 1 : 0);
  if (std::from_chars(start, text.data() + text.size(), number).ec != std::errc()) {
    return std::nullopt;
  }
  std::array<char, binlog::kMostScalarBytes> out{};
  return std::string(out.data(), type.logical == LogicalType::kFloat32
                                     ? binlog::WriteReal(out.data(), static_cast<float>(number))
                                     : binlog::WriteReal(out.data(), number));
}

Text TextValue(const Token& literal, const ColumnType& type) {
  const std::string base = BaseTypeName(type.native);
  std::string text = literal.text;
  if (IsAmong(base, "enum set")) {
    const bool is_label =
        std::ranges::count(LabelsOf(type.native), text) != 0 || (base == "set" && text.empty());
    return is_label && literal.kind == Token::Kind::kString ? Text(text) : std::nullopt;
  }
  if (base == "char") {
    text.erase(text.find_last_not_of(' ') + 1);
  }
  const bool is_plain = literal.kind == Token::Kind::kString || FixedPoint(text, 0) == text;
  const bool fits =
      std::ssize(text) - std::ranges::count_if(text, IsContinuationByte) <= type.length;
  return is_plain && fits ? Text(text) : std::nullopt;
}

Text BytesValue(const Token& literal, const ColumnType& type) {
  constexpr std::int32_t kLongestPadded = 255;
  const std::string base = BaseTypeName(type.native);
  std::string hex = literal.text.substr(std::min<std::size_t>(2, literal.text.size()));
  std::erase(hex, '\'');
  if (literal.kind == Token::Kind::kString && IsAsciiText(literal.text)) {
    hex = ToHex(literal.text);
  } else if (literal.kind != Token::Kind::kBits || literal.text.find('x') == std::string::npos) {
    return std::nullopt;
  }
  if (hex.size() % 2 != 0 || !(base.ends_with("binary") || base.ends_with("blob"))) {
    return std::nullopt;
  }
  if (type.padded) {
    hex.resize(std::size_t{2} * std::clamp(type.length, 0, kLongestPadded), '0');
  }
  return "\\x" + hex;
}

// With all the digits of its column, and still in the session's zone.
Text TimeValue(std::string text, const ColumnType& type) {
  if (type.logical == LogicalType::kDate) {
    return HasShape(text, "0000-00-00") ? Text(text) : std::nullopt;
  }
  if (HasShape(text, "0000-00-00")) {
    text += " 00:00:00";
  }
  const std::string pattern =
      fmt::format("{}00:00:00{}{}", type.logical == LogicalType::kTime ? "" : "0000-00-00 ",
                  type.scale > 0 ? "." : "", std::string(std::clamp(type.scale, 0, 6), '0'));
  if (type.scale > 0 && text.find('.') == std::string::npos) {
    text += '.';
  }
  if (text.find('.') != std::string::npos && text.size() < pattern.size()) {
    text.resize(pattern.size(), '0');
  }
  return HasShape(text, pattern) ? Text(text) : std::nullopt;
}

// As the catalog would show it.
Text StoredValue(const Token& literal, const ColumnType& type) {
  using enum LogicalType;
  if (literal.kind == Token::Kind::kEnd || literal.IsName()) {
    return std::nullopt;
  }
  switch (type.logical) {
    case kInteger:
      return IntegerValue(literal, BaseTypeName(type.native));
    case kDecimal:
      return FixedPoint(literal.text, type.scale);
    case kFloat32:
    case kFloat64:
      return RealValue(literal.text, type);
    case kText:
      return TextValue(literal, type);
    case kBinary:
      return BytesValue(literal, type);
    case kDate:
    case kTime:
    case kTimestamp:
    case kTimestampTz:
      return TimeValue(literal.text, type);
    case kUuid:
      return literal.text.size() == 36 && literal.text[8] == '-' ? Text(LowerCase(literal.text))
                                                                 : std::nullopt;
    default:
      return std::nullopt;
  }
}

std::string Canonical(const std::string& stored, LogicalType type) {
  using enum LogicalType;
  if (type != kTime && type != kTimestamp && type != kTimestampTz) {
    return stored;
  }
  return std::string(WithoutIdleZeros(stored)) + (type == kTimestampTz ? "+00" : "");
}

Token ZeroOf(const ColumnType& type) {
  using enum LogicalType;
  switch (type.logical) {
    case kInteger:
    case kDecimal:
    case kFloat32:
    case kFloat64:
      return {Token::Kind::kNumber, "0000"};
    case kDate:
    case kTimestamp:
    case kTimestampTz:
      return {Token::Kind::kString, "0000-00-00"};
    case kTime:
      return {Token::Kind::kString, "00:00:00"};
    case kUuid:
      return {Token::Kind::kString, "00000000-0000-0000-0000-000000000000"};
    default:
      const std::vector<std::string> labels = LabelsOf(type.native);
      return {Token::Kind::kString,
              type.native.starts_with("enum") && !labels.empty() ? labels.front() : ""};
  }
}

// A strict session refuses to cut a text, but for its trailing spaces.
bool KeepsText(const ColumnType& from, const ColumnType& to) {
  const std::string old_base = BaseTypeName(from.native);
  const std::string base = BaseTypeName(to.native);
  if (IsAmong(base, "enum set")) {
    const std::vector<std::string> had = LabelsOf(from.native);
    std::vector<std::string> kept = LabelsOf(to.native);
    std::erase_if(kept,
                  [&](const std::string& label) { return std::ranges::count(had, label) == 0; });
    return old_base == base && (base == "set" ? kept == had : kept.size() == had.size());
  }
  if (IsAmong(old_base, "char enum set")) {
    return true;
  }
  if (old_base == "varchar") {
    return base != "char" && base != "tinytext" && to.length >= from.length;
  }
  return base == "longtext" || (base == "mediumtext" && old_base != "longtext");
}

}  // namespace

DefaultValue SettleDefault(const Expression& given, const Session& session, CatalogColumn& column) {
  const ColumnType& type = column.type;
  const bool is_instant = type.logical == LogicalType::kTimestampTz;
  const Token literal = LiteralOf(given.tokens);
  if (literal.IsOneOf("null")) {
    return {.sql = given.sql, .is_known = true};
  }
  column.default_is_sql = true;
  if (IsCurrentTime(given.tokens, type)) {
    column.default_text = "current_timestamp";
    const std::string start = session.Start(type.scale);
    return {given.sql, true, Canonical(is_instant ? start : session.ToLocal(start), type.logical)};
  }
  // Bytes are read in the column's character set, which may take several for a letter.
  const bool is_reread = type.logical == LogicalType::kText &&
                         std::ranges::any_of(given.tokens, [](const Token& token) {
                           return token.IsOneOf("_binary");
                         });
  Text stored = is_reread ? std::nullopt : StoredValue(literal, type);
  if (!stored) {
    column.default_text = "(" + given.sql + ")";
    return {.sql = given.sql};
  }
  DefaultValue value{.sql = given.sql, .is_known = true};
  if (is_instant) {
    value.sql = Literal(session.AtOffset(*stored));
    stored = session.ToUtc(*stored);
  }
  value.old_rows = Canonical(*stored, type.logical);
  column.default_is_sql = type.native.starts_with("bit");
  column.default_text = column.default_is_sql ? "(" + given.sql + ")" : *stored;
  return value;
}

DefaultValue ImplicitValue(const CatalogColumn& column) {
  if (column.nullable) {
    return {.is_known = true};
  }
  const Text zero = StoredValue(ZeroOf(column.type), column.type);
  if (!zero) {
    return {};
  }
  return {.is_known = true, .old_rows = Canonical(*zero, column.type.logical)};
}

bool KeepsValues(const ColumnType& from, const ColumnType& to) {
  using enum LogicalType;
  const std::string old_base = BaseTypeName(from.native);
  const std::string base = BaseTypeName(to.native);
  if (from.native == to.native) {
    return true;
  }
  if (from.logical != to.logical) {
    return old_base.ends_with("int") && to.logical == kDecimal && to.scale == 0 &&
           from.logical == kInteger;
  }
  switch (to.logical) {
    case kInteger:
      return base.ends_with("int") && old_base.ends_with("int");
    case kDecimal:
    case kTime:
    case kTimestamp:
    case kTimestampTz:
      return to.scale >= from.scale;
    case kText:
      return KeepsText(from, to);
    case kBinary:
      return base == "varbinary" || base.ends_with("blob");
    default:
      return false;
  }
}

}  // namespace trailgate::mysql::ddl
