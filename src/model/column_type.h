#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace trailgate {

// What a value's text means, whichever engine it came from. Trails store these numbers.
enum class LogicalType : std::uint8_t {
  kOther = 0,         // the source's own text: arrays, ranges, geometry, intervals
  kBoolean = 1,       // t or f
  kInteger = 2,       // -12
  kDecimal = 3,       // -12.50, NaN, Infinity, -Infinity
  kFloat32 = 4,       // digits that read back exactly: 1.5e-07, NaN, Infinity, -Infinity
  kFloat64 = 5,       // the same
  kText = 6,          // UTF-8
  kBinary = 7,        // \x00ff
  kDate = 8,          // 2024-02-29, 0044-03-15 BC, infinity, -infinity
  kTime = 9,          // 23:59:59.5
  kTimestamp = 10,    // 2024-02-29 23:59:59.5
  kTimestampTz = 11,  // 2024-02-29 23:59:59.5+00, always in UTC
  kUuid = 12,         // lower case, with hyphens
  kJson = 13,         // JSON text
  kAny = 14,          // an integer such as -12, a float such as 3.0 or 1e+20, or else text
};

inline constexpr LogicalType kLastLogicalType = LogicalType::kAny;

// The fields of each composite type in a value, in their order. A type is found under the numbers
// of the fields that lead to it, as "/2/1", and the outermost under "". Arrays and ranges add none.
using FieldNames = std::map<std::string, std::vector<std::string>>;

struct ColumnType {
  static constexpr std::int32_t kUnlimited = INT32_MAX;

  LogicalType logical = LogicalType::kOther;
  // As the engine spells it, such as "numeric(10,2)".
  std::string native;
  // Most characters of a text, or most digits of a decimal.
  std::int32_t length = kUnlimited;
  // Most digits after the point, of a decimal or of seconds. A decimal's may be negative.
  std::int32_t scale = kUnlimited;

  // A text that is padded with spaces to its length: CHAR.
  bool padded = false;
  // The source does not enforce the type, and marks the values that are of another.
  bool loose = false;
  // A value's text does not name them. Empty if it has none, or they are not known.
  FieldNames fields;

  bool operator==(const ColumnType&) const = default;
};

}  // namespace trailgate
