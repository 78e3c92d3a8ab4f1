#pragma once

#include <cstdint>
#include <string_view>

#include "mapping/mapped_row.h"

namespace trailgate {

// How freely a table's changes may be rearranged inside one target transaction.
enum class ApplyMode : std::uint8_t {
  // Each row's changes become one, and rows are written as sets.
  kFolded,
  // In order within the table. Runs of inserts are sets.
  kTableOrder,
  // In order with every other such table. Runs of inserts are sets.
  kLinkedOrder,
  // One row at a time, after all that came before it in any table.
  kStrictOrder,
};

struct ModeChoice {
  ApplyMode mode = ApplyMode::kFolded;
  // For the report.
  std::string_view reason;
};

// The freest mode that the target's own constraints make safe.
[[nodiscard]] ModeChoice ChooseMode(const RowLayout& layout);

}  // namespace trailgate
