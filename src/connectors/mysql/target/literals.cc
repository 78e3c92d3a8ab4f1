#include "connectors/mysql/target/literals.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "connectors/mysql/scanning.h"
#include "model/number_text.h"

namespace trailgate::mysql {
namespace {

constexpr Misfit kNotNumber = {"22P02", "it is not a number of that kind"};
constexpr Misfit kOutOfRange = {"22003", "it is out of range"};
constexpr Misfit kNotTime = {"22007", "it is not a date or time that MySQL has"};
constexpr Misfit kNotLabel = {"22P02", "it is not among the column's labels"};

// Hexadecimal is readable, but twice as long.
constexpr std::size_t kLongestHex = std::size_t{256} << 10;
constexpr std::int64_t kMostDigits = 65;

bool IsDigits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, absl::ascii_isdigit);
}

bool IsPlainNumber(std::string_view text, bool whole) {
  text.remove_prefix(text.starts_with('-') ? 1 : 0);
  const std::size_t point = whole ? std::string_view::npos : text.find('.');
  return IsDigits(text.substr(0, point)) && std::ssize(text) <= kMostDigits &&
         (point == std::string_view::npos || IsDigits(text.substr(point + 1)));
}

// With an exponent or in quotes, a number would be compared as a double.
Misfit AppendExactNumber(std::string& sql, std::string_view text, bool whole) {
  if (IsPlainNumber(text, whole)) {
    sql += text;
    return {};
  }
  const std::optional<NumberText> number = ParseNumber(text);
  if (!number || (whole && number->exponent < 0)) {
    return kNotNumber;
  }
  if (std::ssize(number->digits) + std::max<std::int64_t>(number->exponent, 0) > kMostDigits ||
      -number->exponent > kMostDigits) {
    return kOutOfRange;
  }
  const std::size_t scale = std::max<std::int64_t>(-number->exponent, 0);
  std::string digits = fmt::format("{:0>{}}", number->digits, scale + 1);
  if (scale > 0) {
    digits.insert(digits.size() - scale, ".");
  }
  sql.append(number->negative ? "-" : "").append(digits);
  sql.append(std::max<std::int64_t>(number->exponent, 0), '0');
  return {};
}

Misfit AppendYear(std::string& sql, std::string_view text) {
  const std::size_t start = sql.size();
  const Misfit misfit = AppendExactNumber(sql, text, true);
  const std::size_t first_digit = std::min(sql.find_first_not_of('0', start), sql.size());
  const std::size_t digits = sql.size() - first_digit;
  return !misfit && (digits == 1 || digits == 2) ? kOutOfRange : misfit;
}

// The server reads and compares every float as a double.
template <typename Float>
Misfit AppendFloat(std::string& sql, std::string_view text) {
  Float number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (end != text.end() || text.empty()) {
    return kNotNumber;
  }
  if (error != std::errc() || !std::isfinite(number)) {
    return kOutOfRange;
  }
  const std::string digits = fmt::format("{}", static_cast<double>(number));
  sql.append(digits).append(digits.find('e') == std::string::npos ? "e0" : "");
  return {};
}

// Removes what `text` starts with if it has this shape.
bool TakeShape(std::string_view& text, std::string_view shape) {
  const bool matches = HasShape(text.substr(0, shape.size()), shape);
  text.remove_prefix(matches ? shape.size() : 0);
  return matches;
}

bool IsClockTime(std::string_view text) {
  return TakeShape(text, "00:00") &&
         (text.empty() || (TakeShape(text, ":00") &&
                           (text.empty() || (text[0] == '.' && IsDigits(text.substr(1))))));
}

Misfit AppendTime(std::string& sql, std::string_view text) {
  std::string_view rest = text.substr(text.starts_with('-') ? 1 : 0);
  rest.remove_prefix(rest.find(':') == 3 && absl::ascii_isdigit(rest[0]) ? 1 : 0);
  if (!IsClockTime(rest)) {
    return kNotTime;
  }
  AppendLiteral(sql, text);
  return {};
}

Misfit AppendDateTime(std::string& sql, std::string_view text, bool date_only) {
  for (const std::string_view utc : {"+00:00", "+00", "Z"}) {
    text.remove_suffix(text.ends_with(utc) ? utc.size() : 0);
  }
  std::string_view time = text;
  if (!TakeShape(time, "0000-00-00")) {
    return kNotTime;
  }
  const std::string_view date = text.substr(0, text.size() - time.size());
  if (!time.empty() && (time.find_first_of(" T:") != 0 || !IsClockTime(time.substr(1)))) {
    return kNotTime;
  }
  sql.append("'").append(date);
  if (!time.empty() && !date_only) {
    sql.append(" ").append(time.substr(1));
  }
  sql += '\'';
  return {};
}

Misfit AppendBytes(std::string& sql, std::string_view text) {
  const std::string_view digits = text.substr(std::min<std::size_t>(2, text.size()));
  if (!text.starts_with("\\x") || digits.size() % 2 != 0 ||
      !std::ranges::all_of(digits, absl::ascii_isxdigit)) {
    return {"22P02", "it is not binary"};
  }
  if (digits.size() <= kLongestHex) {
    sql.append("x'").append(digits) += '\'';
  } else {
    AppendLiteral(sql += "_binary", FromHex(digits));
  }
  return {};
}

bool HasOnlyLabels(std::string_view text, const ColumnFacts& facts) {
  if (facts.kind == ColumnFacts::Kind::kEnum) {
    return std::ranges::count(facts.labels, text) != 0;
  }
  while (!text.empty()) {
    if (std::ranges::count(facts.labels, TakeUntil(text, ',')) == 0) {
      return false;
    }
  }
  return true;
}

Misfit AppendText(std::string& sql, std::string_view text, const ColumnFacts& facts) {
  if (!facts.labels.empty() && !HasOnlyLabels(text, facts)) {
    return kNotLabel;
  }
  // The server cuts trailing spaces with no more than a note.
  if (facts.kind == ColumnFacts::Kind::kLongText && text.size() > facts.most_bytes &&
      (facts.is_utf8 ||
       text.size() - std::ranges::count_if(text, IsContinuationByte) > facts.most_bytes)) {
    return {"22001", "it is too long"};
  }
  AppendLiteral(sql, text);
  return {};
}

bool SurvivesInJson(std::string_view text) {
  const auto reads_as = [&](auto& number) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc() && end == text.end();
  };
  std::int64_t whole = 0;
  std::uint64_t large = 0;
  double other = 0;
  return reads_as(whole) || reads_as(large) ||
         (reads_as(other) && ParseNumber(fmt::format("{}", other)) == ParseNumber(text));
}

// MySQL keeps any number but a 64-bit integer as a double. What is no JSON is left for it to
// refuse.
bool RoundsJsonNumber(std::string_view text) {
  bool is_in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\') {
      ++at;
    } else if (text[at] == '"') {
      is_in_string = !is_in_string;
    } else if (!is_in_string && (text[at] == '-' || absl::ascii_isdigit(text[at]))) {
      const std::string_view number =
          text.substr(at, text.find_first_not_of("0123456789+-.eE", at) - at);
      if (!SurvivesInJson(number)) {
        return true;
      }
      at += number.size() - 1;
    }
  }
  return false;
}

Misfit AppendFitting(std::string& sql, std::string_view text, LogicalType type,
                     const ColumnFacts& facts) {
  switch (type) {
    case LogicalType::kInteger:
      return facts.kind == ColumnFacts::Kind::kYear ? AppendYear(sql, text)
                                                    : AppendExactNumber(sql, text, true);
    case LogicalType::kDecimal:
      return AppendExactNumber(sql, text, false);
    case LogicalType::kFloat32:
      return AppendFloat<float>(sql, text);
    case LogicalType::kFloat64:
      return AppendFloat<double>(sql, text);
    case LogicalType::kBinary:
      return AppendBytes(sql, text);
    case LogicalType::kTime:
      return AppendTime(sql, text);
    case LogicalType::kDate:
    case LogicalType::kTimestamp:
    case LogicalType::kTimestampTz:
      return AppendDateTime(sql, text, type == LogicalType::kDate);
    case LogicalType::kJson:
      // MariaDB's JSON is a long text, and stays as it is.
      if (facts.kind != ColumnFacts::Kind::kLongText && RoundsJsonNumber(text)) {
        return {"22003", "a number in it would be rounded"};
      }
      [[fallthrough]];
    default:
      return AppendText(sql, text, facts);
  }
}

}  // namespace

Misfit AppendValue(std::string& sql, const Value& value, const TargetColumn& column,
                   const ColumnFacts& facts) {
  if (!value.HasText()) {
    sql += "NULL";
    return column.nullable ? Misfit() : Misfit{"23502", "it is NULL"};
  }
  const std::size_t start = sql.size();
  const Misfit misfit = AppendFitting(sql, value.Text(), column.type.logical, facts);
  if (misfit) {
    sql.resize(start);
    AppendLiteral(sql, value.Text());
  }
  return misfit;
}

}  // namespace trailgate::mysql
