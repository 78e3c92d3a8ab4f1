#include "apply/footprint.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <vector>

namespace trailgate {
namespace {

// Hashes of a row's key before and after its write. A collision only makes a row wait.
using RowKeys = std::array<std::size_t, 2>;

// Finds the key in the rows of one shape.
class KeyReader {
 public:
  // Empty unless one exact key is all that can tie the table's rows to each other.
  static std::optional<KeyReader> For(const WriteShape& shape) {
    const TargetTable& table = *shape.table;
    if (!shape.exact_key || table.unique_keys.size() != 1 || table.has_other_unique_rules ||
        table.has_live_foreign_keys) {
      return std::nullopt;
    }
    KeyReader reader(table);
    for (const std::size_t column : table.unique_keys.front()) {
      const std::optional<std::size_t> matched = PlaceOf(column, shape.match, 0);
      const std::optional<std::size_t> assigned = PlaceOf(column, shape.assign, shape.match.size());
      if (!matched && !assigned) {
        return std::nullopt;
      }
      reader.places_[0].push_back(matched.value_or(assigned.value_or(0)));
      reader.places_[1].push_back(assigned.value_or(matched.value_or(0)));
    }
    return reader;
  }

  [[nodiscard]] RowKeys Read(std::span<const Value> row) const {
    const std::size_t before = Hash(row, places_[0]);
    return {before, places_[0] == places_[1] ? before : Hash(row, places_[1])};
  }

 private:
  explicit KeyReader(const TargetTable& table) : seed_(std::hash<const void*>()(&table)) {}

  static std::optional<std::size_t> PlaceOf(std::size_t column,
                                            const std::vector<WrittenColumn>& columns,
                                            std::size_t first_place) {
    const auto found = std::ranges::find(columns, column, &WrittenColumn::index);
    return found == columns.end() ? std::nullopt
                                  : std::optional(first_place + (found - columns.begin()));
  }

  [[nodiscard]] std::size_t Hash(std::span<const Value> row,
                                 const std::vector<std::size_t>& places) const {
    std::size_t hash = seed_;
    for (const std::size_t place : places) {
      hash = (hash * 31) + std::hash<std::string_view>()(row[place].Text());
    }
    return hash;
  }

  std::size_t seed_;
  std::array<std::vector<std::size_t>, 2> places_;
};

// Triggers may touch anything, and TRUNCATE locks whole tables.
bool IsBarrier(const WriteStep& step) {
  const auto* const rows = std::get_if<RowStep>(&step);
  return rows == nullptr || rows->shape->table->has_live_triggers;
}

// With every column given, no default can show the order in which such rows arrived.
bool IsFreeInsert(const WriteShape& shape) {
  const TargetTable& table = *shape.table;
  return shape.operation == Operation::kInsert && table.unique_keys.empty() &&
         !table.has_other_unique_rules && !table.has_live_foreign_keys &&
         shape.assign.size() == table.columns.size();
}

void AppendRow(const RowStep& step, std::span<const Value> row, bool starts_step, WritePlan& plan) {
  if (starts_step) {
    plan.steps.emplace_back(RowStep{step.shape, plan.values.size()});
  }
  plan.values.insert(plan.values.end(), row.begin(), row.end());
  ++std::get<RowStep>(plan.steps.back()).row_count;
}

}  // namespace

struct Footprint::Touched {
  // Notes a step that cannot be followed row by row.
  void AddWhole(const WriteStep& step) {
    if (IsBarrier(step)) {
      everything = true;
    } else if (const WriteShape& shape = *std::get<RowStep>(step).shape; !IsFreeInsert(shape)) {
      tables.insert(shape.table.get());
    }
  }

  [[nodiscard]] bool Covers(const TargetTable* table) const {
    return everything || tables.contains(table);
  }

  [[nodiscard]] bool Has(const RowKeys& row) const {
    return keys.contains(row[0]) || (row[1] != row[0] && keys.contains(row[1]));
  }

  bool everything = false;
  absl::flat_hash_set<const TargetTable*> tables;
  absl::flat_hash_set<std::size_t> keys;
};

Footprint::Footprint(const WritePlan& plan) : touched_(std::make_unique<Touched>()) {
  for (const WriteStep& step : plan.steps) {
    const auto* const rows = std::get_if<RowStep>(&step);
    const std::optional<KeyReader> reader =
        IsBarrier(step) ? std::nullopt : KeyReader::For(*rows->shape);
    if (!reader) {
      touched_->AddWhole(step);
      continue;
    }
    for (std::size_t row = 0; row < rows->row_count; ++row) {
      const RowKeys keys = reader->Read(plan.Row(*rows, row));
      touched_->keys.insert(keys.begin(), keys.end());
    }
  }
}

Footprint::Footprint(Footprint&& other) noexcept = default;
Footprint& Footprint::operator=(Footprint&& other) noexcept = default;
Footprint::~Footprint() = default;

WritePlan Footprint::TakeIndependent(WritePlan& later) const {
  WritePlan early;
  if (touched_->everything || std::ranges::any_of(later.steps, IsBarrier)) {
    return early;
  }
  WritePlan late;
  // What has been put off so far, which the rest of the same plan must not overtake either.
  Touched waiting;
  for (const WriteStep& step : later.steps) {
    const auto& rows = std::get<RowStep>(step);
    const TargetTable* const table = rows.shape->table.get();
    const std::optional<KeyReader> reader = KeyReader::For(*rows.shape);
    const bool table_is_free = !touched_->Covers(table) && !waiting.Covers(table);
    if (!reader) {
      waiting.AddWhole(step);
    }
    const std::size_t early_steps = early.steps.size();
    const std::size_t late_steps = late.steps.size();
    for (std::size_t index = 0; index < rows.row_count; ++index) {
      const std::span<const Value> row = later.Row(rows, index);
      bool is_free = table_is_free && (reader || IsFreeInsert(*rows.shape));
      if (reader) {
        const RowKeys keys = reader->Read(row);
        is_free = is_free && !touched_->Has(keys) && !waiting.Has(keys);
        if (!is_free) {
          waiting.keys.insert(keys.begin(), keys.end());
        }
      }
      WritePlan& plan = is_free ? early : late;
      AppendRow(rows, row, plan.steps.size() == (is_free ? early_steps : late_steps), plan);
    }
  }
  later.steps = std::move(late.steps);
  later.values = std::move(late.values);
  return early;
}

}  // namespace trailgate
