#include "mapping/value_order.h"

#include <limits>

#include "expr/decimal.h"
#include "expr/moment.h"
#include "model/number_text.h"

namespace trailgate {
namespace {

std::strong_ordering CompareNumberTexts(std::string_view left, std::string_view right) {
  // Every update passes here, and these keep their memory.
  thread_local Decimal first;
  thread_local Decimal second;
  const bool has_first = first.Parse(left) || first.ParseNonFinite(left);
  const bool has_second = second.Parse(right) || second.ParseNonFinite(right);
  if (has_first != has_second) {
    return has_first ? std::strong_ordering::greater : std::strong_ordering::less;
  }
  return has_first ? first.Compare(second) <=> 0 : left <=> right;
}

std::strong_ordering CompareMomentTexts(std::optional<Moment> (*parse)(std::string_view),
                                        std::string_view left, std::string_view right) {
  const std::optional<Moment> first = parse(left);
  const std::optional<Moment> second = parse(right);
  return first || second ? first <=> second : left <=> right;
}

}  // namespace

bool HasOrder(LogicalType type) {
  return type != LogicalType::kOther && type != LogicalType::kJson;
}

bool CanBeAdded(LogicalType type) {
  using enum LogicalType;
  return type == kInteger || type == kDecimal || type == kFloat32 || type == kFloat64 ||
         type == kAny;
}

std::strong_ordering CompareValues(LogicalType type, std::string_view left,
                                   std::string_view right) {
  using enum LogicalType;
  if (left == right) {
    return std::strong_ordering::equal;
  }
  if (CanBeAdded(type)) {
    return CompareNumberTexts(left, right);
  }
  if (type == kDate || type == kTimestamp || type == kTimestampTz || type == kTime) {
    return CompareMomentTexts(type == kTime ? ParseTimeOfDay : ParseMoment, left, right);
  }
  return left <=> right;
}

std::optional<std::string> AddDifference(LogicalType type, std::string_view value,
                                         std::string_view before, std::string_view after) {
  Decimal sum;
  Decimal from;
  Decimal to;
  if (!sum.Parse(value) || !from.Parse(before) || !to.Parse(after)) {
    return std::nullopt;
  }
  sum.Add(to);
  sum.Subtract(from);
  std::string text;
  sum.Print(text);
  if (type == LogicalType::kFloat32 || type == LogicalType::kFloat64) {
    // A rounded sum would depend on the order of its terms, which differs between the sides.
    const std::size_t most_digits = type == LogicalType::kFloat32
                                        ? std::numeric_limits<float>::digits10
                                        : std::numeric_limits<double>::digits10;
    if (ParseNumber(text).value_or(NumberText()).digits.size() > most_digits) {
      return std::nullopt;
    }
  }
  return text;
}

}  // namespace trailgate
