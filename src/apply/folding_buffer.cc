// What is held for a key, and what the next change makes of it:
//
//   held               + insert         + update   + delete
//   (nothing)          insert           update     delete
//   insert             *                insert     (nothing)
//   update             *                update     delete
//   delete             delete, insert   *          *
//   delete, insert     *                the same   delete
//
// A * cannot happen in a true mirror. What is held is written first, so that the target refuses the
// second change just as it would in order. A delete and an insert become one update only where that
// leaves the same row: an update would keep a column of the target's own, which an insert resets.
//
// A change that tolerates a missing row folds the same way, except after a delete: there it is
// dropped, or becomes the insert that it asks for.
//
// Where a failure would not stop the group, nothing is folded that could hide one: see Scrutiny.
//
// Under conflict rules, a change expects values of its row. Those that what is held has written are
// checked here, and the others are left for the target to check at the folded write.
//
// An update of the key is never folded. It is written at once, after what is held for its old and
// new keys, and so keeps any large value that it does not carry.

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <numeric>
#include <optional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "apply/key_numbers.h"
#include "apply/table_buffer.h"

namespace trailgate {
namespace {

// With a second unique index, the early delete may be what frees a value for another row.
bool CanReplaceByUpdate(const RowLayout& layout) {
  const TargetTable& table = *layout.table;
  return layout.columns.size() == table.columns.size() && table.unique_keys.size() == 1 &&
         !table.has_other_unique_rules &&
         std::ranges::all_of(table.columns, &TargetColumn::updatable);
}

class FoldingBuffer : public TableBuffer {
 public:
  FoldingBuffer(const RowLayout& layout, StepBuilder& steps)
      : layout_(layout), steps_(steps), width_(layout.columns.size()) {}

  void Add(const MappedRow& row, WritePlan& plan) override {
    const bool is_insert = row.operation == Operation::kInsert;
    const std::span<const Value> keyed = is_insert ? row.after : row.before;
    if (!HasWholeKey(row)) {
      steps_.AddInOrder(row, false, plan);
    } else if (row.operation == Operation::kUpdate && ChangesKey(row)) {
      AddKeyChange(row, plan);
    } else {
      Fold(row, FindOrAdd(keyed, plan.storage), plan);
    }
  }

  // Deletes go first and inserts last, which frees unique values before others take them.
  void Flush(WritePlan& plan) override {
    if (CanReplaceByUpdate(layout_)) {
      TurnReplacementsIntoUpdates(plan);
    }
    const std::vector<std::uint32_t> order = InKeyOrder();
    for (const Operation operation : {Operation::kDelete, Operation::kUpdate, Operation::kInsert}) {
      StepBuilder::Sets sets(steps_, plan);
      for (const std::uint32_t slot : order) {
        if (held_[slot].Has(operation)) {
          sets.Add(RowAt(slot, operation));
        }
      }
      sets.Finish();
    }
  }

 private:
  struct Held {
    bool deleted = false;
    // After the delete, if there is one.
    std::optional<Operation> write;
    // For the delete if there is one, and otherwise for the update.
    IfMissing if_missing = IfMissing::kRefuse;
    // As in MappedRow.
    std::uint32_t delete_origin = 0;
    std::uint32_t write_origin = 0;

    [[nodiscard]] bool Has(Operation operation) const {
      return operation == Operation::kDelete ? deleted : write == operation;
    }
  };

  [[nodiscard]] std::span<Value> Image(std::uint32_t slot) {
    return std::span(values_).subspan(slot * width_, width_);
  }

  // Empty without conflict rules.
  [[nodiscard]] std::span<Value> Expected(std::uint32_t slot) {
    return expected_.empty() ? std::span<Value>()
                             : std::span(expected_).subspan(slot * width_, width_);
  }

  [[nodiscard]] MappedRow RowAt(std::uint32_t slot, Operation operation) {
    const Held& held = held_[slot];
    return {&layout_,
            operation,
            Image(slot),
            Image(slot),
            operation == Operation::kInsert ? IfMissing::kRefuse : held.if_missing,
            operation == Operation::kDelete ? held.delete_origin : held.write_origin,
            operation == Operation::kInsert ? std::span<Value>() : Expected(slot)};
  }

  [[nodiscard]] std::string_view KeyText(std::span<const Value> image) {
    if (layout_.key.size() == 1) {
      return image[layout_.key.front()].Text();
    }
    joined_key_.clear();
    for (const std::size_t index : layout_.key) {
      const auto length = static_cast<std::uint32_t>(image[index].Text().size());
      joined_key_.append(reinterpret_cast<const char*>(&length), sizeof(length));
      joined_key_ += image[index].Text();
    }
    return joined_key_;
  }

  [[nodiscard]] std::uint32_t FindOrAdd(std::span<const Value> image, Storage& storage) {
    const std::string_view key = KeyText(image);
    const auto keep = [&] { return layout_.key.size() == 1 ? key : storage.Copy(key); };
    const std::uint32_t slot = index_.FindOrAdd(key, keep);
    if (slot == held_.size()) {
      held_.emplace_back();
      values_.insert(values_.end(), image.begin(), image.end());
    }
    return slot;
  }

  // Whether the two must be written one after the other.
  [[nodiscard]] static bool Clash(const Held& held, const MappedRow& row) {
    if (row.operation == Operation::kInsert) {
      return held.write.has_value();
    }
    if (!held.write) {
      return held.deleted && row.if_missing == IfMissing::kRefuse;
    }
    return held.write == Operation::kUpdate && held.if_missing == IfMissing::kIgnore &&
           row.if_missing != IfMissing::kIgnore;
  }

  [[nodiscard]] static bool CancelsInsert(const Held& held, const MappedRow& row) {
    return row.operation == Operation::kDelete && held.write == Operation::kInsert && !held.deleted;
  }

  // Whether the row may conflict with what is held, or would hide a conflict of that.
  [[nodiscard]] bool HidesConflict(std::uint32_t slot, const MappedRow& row) {
    const Held& held = held_[slot];
    for (std::size_t index = 0; held.write && index < row.expected.size(); ++index) {
      const Value& written = Image(slot)[index];
      const bool is_kept = written.IsAbsent() && held.write == Operation::kUpdate;
      const Value& known = is_kept ? Expected(slot)[index] : written;
      if (!row.expected[index].IsAbsent() && row.expected[index] != known &&
          !(is_kept && known.IsAbsent())) {
        return true;
      }
    }
    return CancelsInsert(held, row);
  }

  // Call before the row is folded.
  void KeepExpectations(std::uint32_t slot, const MappedRow& row, WritePlan& plan) {
    expected_.resize(values_.size());
    if (HidesConflict(slot, row)) {
      WriteEarly(slot, plan);
    }
    const Held& held = held_[slot];
    const bool is_first = !held.write && !held.deleted;
    if (is_first) {
      std::ranges::fill(Expected(slot), Value());
    }
    for (std::size_t index = 0; index < row.expected.size(); ++index) {
      const bool is_kept = held.write == Operation::kUpdate && Image(slot)[index].IsAbsent();
      if ((is_first || is_kept) && !row.expected[index].IsAbsent()) {
        Expected(slot)[index] = row.expected[index];
      }
    }
  }

  // Whether folding the row into what is held could hide a failure that must be seen.
  [[nodiscard]] bool HidesFailure(std::uint32_t slot, const MappedRow& row) {
    const Held& held = held_[slot];
    if (layout_.scrutiny < Scrutiny::kExistence || !held.write) {
      return false;
    }
    if (layout_.scrutiny == Scrutiny::kEveryChange || CancelsInsert(held, row)) {
      return true;
    }
    const std::span<const Value> image = Image(slot);
    for (std::size_t index = 0; index < width_; ++index) {
      if (image[index].IsNull() && !layout_.ColumnAt(index).nullable) {
        return true;
      }
    }
    return false;
  }

  static void Merge(std::uint32_t later, std::uint32_t earlier, WritePlan& plan) {
    if (earlier != 0) {
      plan.merges.push_back({later, earlier});
    }
  }

  void FoldDelete(Held& held, const MappedRow& row, WritePlan& plan) const {
    if (held.write == Operation::kUpdate) {
      held.deleted = true;
      held.if_missing =
          held.if_missing == IfMissing::kRefuse ? held.if_missing : IfMissing::kIgnore;
    } else if (!held.write && !held.deleted) {
      held = {.deleted = true, .if_missing = row.if_missing};
    } else if (!held.deleted && layout_.scrutiny == Scrutiny::kCollisions) {
      held.deleted = true;
      held.if_missing = IfMissing::kIgnore;
    }
    held.write.reset();
    Merge(row.origin, std::exchange(held.write_origin, 0), plan);
    Merge(row.origin, std::exchange(held.delete_origin, held.deleted ? row.origin : 0), plan);
  }

  void Fold(const MappedRow& row, std::uint32_t slot, WritePlan& plan) {
    Held& held = held_[slot];
    if (Clash(held, row) || HidesFailure(slot, row)) {
      WriteEarly(slot, plan);
    }
    if (layout_.has_conflict_rules) {
      KeepExpectations(slot, row, plan);
    }
    if (row.operation == Operation::kDelete) {
      FoldDelete(held, row, plan);
      return;
    }
    if (held.deleted && !held.write && row.if_missing == IfMissing::kIgnore) {
      return;
    }
    Merge(row.origin, std::exchange(held.write_origin, row.origin), plan);
    const std::span<Value> image = Image(slot);
    if (!held.write) {
      held.write = held.deleted ? Operation::kInsert : row.operation;
      held.if_missing = held.deleted ? held.if_missing : row.if_missing;
      std::copy_n(row.after.data(), width_, image.data());
      for (const std::size_t index : layout_.key) {
        image[index] = row.before.empty() ? row.after[index] : row.before[index];
      }
      return;
    }
    for (std::size_t index = 0; index < width_; ++index) {
      if (!row.after[index].IsAbsent()) {
        image[index] = row.after[index];
      }
    }
  }

  void AddKeyChange(const MappedRow& row, WritePlan& plan) {
    std::vector<Value> new_key(row.before.begin(), row.before.end());
    for (const std::size_t index : layout_.key) {
      if (!row.after[index].IsAbsent()) {
        new_key[index] = row.after[index];
      }
    }
    for (const std::span<const Value> image : {row.before, std::span<const Value>(new_key)}) {
      if (const std::optional<std::uint32_t> slot = index_.Find(KeyText(image))) {
        WriteEarly(*slot, plan);
      }
    }
    steps_.AddInOrder(row, false, plan);
  }

  void WriteEarly(std::uint32_t slot, WritePlan& plan) {
    Held& held = held_[slot];
    if (held.deleted) {
      steps_.AddInOrder(RowAt(slot, Operation::kDelete), false, plan);
    }
    if (held.write) {
      steps_.AddInOrder(RowAt(slot, *held.write), false, plan);
    }
    held = {};
  }

  void TurnReplacementsIntoUpdates(WritePlan& plan) {
    for (std::uint32_t slot = 0; slot < held_.size(); ++slot) {
      Held& held = held_[slot];
      if (held.deleted && held.write && std::ranges::none_of(Image(slot), &Value::IsAbsent)) {
        const bool must_exist = held.if_missing == IfMissing::kRefuse;
        Merge(held.write_origin, held.delete_origin, plan);
        held = {.write = Operation::kUpdate,
                .if_missing = must_exist ? IfMissing::kRefuse : IfMissing::kInsert,
                .write_origin = held.write_origin};
      }
    }
  }

  // Neighbouring keys share index pages. The order need not be the target's exactly.
  [[nodiscard]] std::vector<std::uint32_t> InKeyOrder() {
    std::vector<std::uint32_t> order(held_.size());
    std::iota(order.begin(), order.end(), 0);
    if (index_.HasOnlyRisen()) {
      return order;
    }
    std::vector<std::pair<std::uint64_t, std::uint32_t>> ranked;
    ranked.reserve(held_.size());
    for (const std::uint32_t slot : order) {
      ranked.emplace_back(Rank(Image(slot)), slot);
    }
    if (!std::ranges::is_sorted(ranked)) {
      std::ranges::sort(ranked);
    }
    std::ranges::copy(std::views::values(ranked), order.begin());
    return order;
  }

  // Packs the start of the key into a number: integers by value, and other types by their bytes.
  [[nodiscard]] std::uint64_t Rank(std::span<const Value> image) const {
    const std::size_t parts = std::min<std::size_t>(layout_.key.size(), 4);
    const std::size_t bytes = sizeof(std::uint64_t) / parts;
    std::uint64_t rank = 0;
    for (const std::size_t index : std::span(layout_.key).first(parts)) {
      const std::string_view text = image[index].Text();
      std::uint64_t part = 0;
      if (layout_.columns[index].supplied_as == LogicalType::kInteger) {
        std::from_chars(text.begin(), text.end(), part);
      } else {
        for (std::size_t at = 0; at < bytes; ++at) {
          part = (part << 8U) | (at < text.size() ? static_cast<unsigned char>(text[at]) : 0U);
        }
      }
      rank = parts == 1 ? part : (rank << (8 * bytes)) + part;
    }
    return rank;
  }

  const RowLayout& layout_;
  StepBuilder& steps_;
  std::size_t width_;
  // A slot for each key: its place in `held_`, and in `values_`, where its image always has the
  // key.
  KeyNumbers index_;
  std::vector<Held> held_;
  std::vector<Value> values_;
  // In step with `values_`: what the first write of each slot expects.
  std::vector<Value> expected_;
  std::string joined_key_;
};

}  // namespace

std::unique_ptr<TableBuffer> MakeFoldingBuffer(const RowLayout& layout, StepBuilder& steps) {
  return std::make_unique<FoldingBuffer>(layout, steps);
}

}  // namespace trailgate
