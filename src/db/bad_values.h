#pragma once

#include <cstdint>
#include <string>

#include "model/table_name.h"

namespace trailgate {

// Values of one column that only some engines hold.
struct BadValues {
  enum class Kind : std::uint8_t { kNulInText, kBadDate };

  TableName table;
  std::string column;
  Kind kind = Kind::kNulInText;
  std::uint64_t rows = 0;
};

}  // namespace trailgate
