#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <unordered_map>

#include "db/target.h"

namespace trailgate {

// Writes a plan in which some rows may be refused, and still writes the others as sets.
//
// It tries a stretch of rows at a time, and halves a refused one until one row is left. Stretches
// are as long as the rate of refusals in each kind of statement makes worthwhile.
class Sifter {
 public:
  // Is given, in order, the origins of a row that could not be written. It writes them itself.
  using Fallback = std::function<void(std::span<const std::uint32_t> origins)>;

  // Every row has an origin. Throws RefusedWrite for a truncate.
  void Write(Target& target, const WritePlan& plan, const Fallback& fallback);

  // Since the last refusal. Each try counts as the rows that it costs.
  [[nodiscard]] std::size_t CleanRows() const { return clean_rows_; }

  // For rows that are written in another way.
  void NoteCleanRow() { ++clean_rows_; }
  void NoteTrouble() { clean_rows_ = 0; }

  void Reset();

 private:
  struct Rate {
    std::size_t rows = 0;
    std::size_t refusals = 0;
  };

  class Rows;

  [[nodiscard]] std::size_t EndOfStretch(const Rows& rows, std::size_t first);
  void NoteWritten(const WritePlan& slice);

  std::unordered_map<const WriteShape*, Rate> rates_;
  std::size_t clean_rows_ = 0;
};

}  // namespace trailgate
