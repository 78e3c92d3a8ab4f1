#pragma once

#include <cstdint>
#include <optional>

#include "db/write_plan.h"

namespace trailgate::mysql {

// How rows of one shape are written. All but the last take many rows.
enum class Form : std::uint8_t {
  kInsert,
  // INSERT ... ON DUPLICATE KEY UPDATE, which says how many of the rows it found.
  kUpsert,
  // UPDATE ... SET column = CASE key WHEN ...
  kUpdateByCase,
  kDeleteByKeys,
  kOneRow,
};

// The cheapest that does exactly what the shape asks, for several rows.
[[nodiscard]] Form FormFor(const WriteShape& shape);

// The place in `unique_keys` of the key by which the shape finds rows, if it is one of those.
[[nodiscard]] std::optional<std::size_t> MatchedKey(const WriteShape& shape);

}  // namespace trailgate::mysql
