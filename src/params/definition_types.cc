#include "params/definition_types.h"

#include <fmt/core.h>

namespace trailgate {
namespace {

constexpr std::int32_t kFixedText = 0;
constexpr std::int32_t kVariableText = 64;
constexpr std::int32_t kInteger16 = 130;
constexpr std::int32_t kInteger32 = 132;
constexpr std::int32_t kInteger64 = 134;
constexpr std::int32_t kDouble = 141;
constexpr std::int32_t kDateTime = 192;
// The sub type of a text that holds a number.
constexpr std::int32_t kNumberAsText = 2;

constexpr std::int32_t kDay = 2;
constexpr std::int32_t kHour = 3;
constexpr std::int32_t kFraction = 6;

constexpr std::int32_t kMostDigitsIn64Bits = 18;
constexpr std::int32_t kMostBytesInCharacter = 4;
// Stands for "no limit", which the layout cannot say.
constexpr std::int32_t kLongValueBytes = 8000;

DefinedType DefinedDecimal(const ColumnType& type) {
  if (type.length <= kMostDigitsIn64Bits && type.scale >= 0 && type.scale <= type.length) {
    return {.code = kInteger64, .bytes = type.length + 2, .scale = type.scale};
  }
  return {.code = kVariableText, .bytes = 50, .sub_type = kNumberAsText};
}

DefinedType DefinedText(const ColumnType& type) {
  const bool fits = type.length < INT32_MAX / (2 * kMostBytesInCharacter) && type.length >= 0;
  return {.code = type.padded ? kFixedText : kVariableText,
          .bytes = fits ? type.length * kMostBytesInCharacter : kLongValueBytes};
}

ColumnType DateOrTime(const DefinedType& type) {
  if (type.first_date_part >= kHour) {
    return {LogicalType::kTime, "time"};
  }
  if (type.last_date_part == kDay) {
    return {LogicalType::kDate, "date"};
  }
  return {LogicalType::kTimestamp, "timestamp"};
}

}  // namespace

DefinedType ToDefinedType(const ColumnType& type) {
  switch (type.logical) {
    case LogicalType::kBoolean:
      return {.code = kFixedText, .bytes = 1};
    case LogicalType::kInteger:
      return {.code = kInteger64, .bytes = 20};
    case LogicalType::kDecimal:
      return DefinedDecimal(type);
    case LogicalType::kFloat32:
    case LogicalType::kFloat64:
      return {.code = kDouble, .bytes = 24};
    case LogicalType::kDate:
      return {.code = kDateTime, .bytes = 10, .last_date_part = kDay};
    case LogicalType::kTime:
      return {
          .code = kDateTime, .bytes = 15, .first_date_part = kHour, .last_date_part = kFraction};
    case LogicalType::kTimestamp:
    case LogicalType::kTimestampTz:
      return {.code = kDateTime, .bytes = 29, .last_date_part = kFraction};
    case LogicalType::kUuid:
      return {.code = kFixedText, .bytes = 36};
    default:
      return DefinedText(type);
  }
}

ColumnType ToColumnType(const DefinedType& type) {
  // A length in bytes is also a bound on the characters.
  const std::int32_t length = type.bytes > 0 ? type.bytes : ColumnType::kUnlimited;
  switch (type.code) {
    case kFixedText:
      return {.logical = LogicalType::kText, .native = "char", .length = length, .padded = true};
    case kVariableText:
      return type.sub_type == kNumberAsText ? ColumnType{LogicalType::kDecimal, "number"}
                                            : ColumnType{LogicalType::kText, "varchar", length};
    case kInteger16:
    case kInteger32:
    case kInteger64:
      return type.scale == 0 ? ColumnType{LogicalType::kInteger, "integer"}
                             : ColumnType{LogicalType::kDecimal, "number", length, type.scale};
    case kDouble:
      return {LogicalType::kFloat64, "double"};
    case kDateTime:
      return DateOrTime(type);
    default:
      return {.native = fmt::format("data type {}", type.code)};
  }
}

}  // namespace trailgate
