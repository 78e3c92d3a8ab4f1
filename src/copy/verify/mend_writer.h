#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>

#include "apply/step_builder.h"
#include "copy/verify/key_rows.h"
#include "db/target.h"

namespace trailgate::verify {

// In the order in which they are tried. An update's values are the row as it was found, and then
// its new values, of which the unchanged ones are absent. A row that is put back has all its
// values, so the target computes none.
enum class Mend : std::uint8_t { kDelete, kUpdate, kInsert, kPutBack };

inline constexpr auto kMends =
    std::to_array({Mend::kDelete, Mend::kUpdate, Mend::kInsert, Mend::kPutBack});

// Writes one kind of mend to one table, in sets. Where a set is refused it finds out which rows
// are, and writes the others.
class MendWriter {
 public:
  using OnRefusal = std::function<void(Row values, const Refusal& refusal)>;

  // `subject` and `target` must outlive it.
  MendWriter(const Subject& subject, Mend mend, Target& target, OnRefusal on_refusal);

  void Add(Row values);
  void Flush();

 private:
  [[nodiscard]] MappedRow ToMapped(Row values) const;
  [[nodiscard]] std::optional<Refusal> TryRows(std::span<const KeptRow> rows);

  Mend mend_;
  Target& target_;
  OnRefusal on_refusal_;
  RowLayout by_key_;
  RowLayout by_values_;
  StepBuilder key_steps_;
  StepBuilder value_steps_;
  std::vector<KeptRow> rows_;
  std::size_t bytes_ = 0;
};

}  // namespace trailgate::verify
