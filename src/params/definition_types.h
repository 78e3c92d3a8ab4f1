#pragma once

#include <cstdint>

#include "model/column_type.h"

namespace trailgate {

// A type in the numbers of a definitions file, which say less than a ColumnType.
struct DefinedType {
  std::int32_t code = 0;
  std::int32_t bytes = 0;
  std::int32_t scale = 0;
  // Year, month, day, hour, minute, second and fraction count from 0.
  std::int32_t first_date_part = 0;
  std::int32_t last_date_part = 0;
  std::int32_t sub_type = 0;

  bool operator==(const DefinedType&) const = default;
};

[[nodiscard]] DefinedType ToDefinedType(const ColumnType& type);

// An unknown code gives kOther.
[[nodiscard]] ColumnType ToColumnType(const DefinedType& type);

}  // namespace trailgate
