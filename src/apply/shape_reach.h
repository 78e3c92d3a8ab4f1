#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "db/write_plan.h"

namespace trailgate {

// The hash of something that two writes may both need: a value of a key, a table, a set of tables.
// A collision only makes a write wait.
using Claim = std::size_t;

// Finds one key in the rows of one shape. Values that the target finds equal give one claim.
class KeyReader {
 public:
  struct Part {
    // In a row of the plan.
    std::size_t place = 0;
    std::size_t salt = 0;
    // As in TargetColumn::ascii_is_plain.
    bool ignores_case = false;

    bool operator==(const Part&) const = default;
  };

  KeyReader(Claim seed, std::vector<Part> parts) : seed_(seed), parts_(std::move(parts)) {}

  // Empty if there is no telling what the value equals.
  [[nodiscard]] std::optional<Claim> Read(std::span<const Value> row) const;

  [[nodiscard]] bool HasNull(std::span<const Value> row) const;

  bool operator==(const KeyReader&) const = default;

 private:
  Claim seed_;
  std::vector<Part> parts_;
};

// What the writes of one shape may touch.
//
// Only `identities` and `extent` decide which rows are found, and so the result. The rest foresees
// the target's constraints. Where it fails to, the target refuses a write or makes one wait, and
// the batch is written again in its turn.
struct ShapeReach {
  enum class Extent : std::uint8_t { kRows, kTable, kEverything };

  Extent extent = Extent::kRows;
  // Two such writes meet only if the target must refuse the later.
  bool only_adds_rows = false;
  // For the report, if it is more than rows.
  std::string_view reason;
  // Every write to the table leaves the first. One that may touch any of its rows leaves both.
  Claim some_rows = 0;
  Claim all_rows = 0;
  // Shapes that find rows by different columns cannot tell whether they meet.
  Claim found_by = 0;

  // Each row waits for these and leaves them: its key before and after, and its THREADRANGE.
  std::vector<KeyReader> identities;
  // The same, unless they hold a NULL.
  std::vector<KeyReader> unique_values;
  // Each row only waits for these.
  std::vector<KeyReader> parents;
  // For the step as a whole.
  std::vector<Claim> awaited;
  std::vector<Claim> left;
};

// How far writes may go ahead on what is not known for certain.
struct Daring {
  // A plan has the old values of no key but the one that finds the row. If set, a write that may
  // free such a value, or that a foreign key checks, keeps its order among all that could care.
  bool is_cautious = false;
  // Even a trigger that keeps to its row can stamp it with a clock, and so show the order.
  bool trusts_trigger_text = false;
};

[[nodiscard]] ShapeReach ReachOf(const WriteShape& shape, Daring daring);

}  // namespace trailgate
