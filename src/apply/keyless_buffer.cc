// Without a key, a table is a bag of rows in which equal ones are interchangeable. So an update or
// delete of a row equal to one that this batch wrote can be folded into that write. Any other must
// be of a row that the target had before, and each of those is claimed at most once.

#include <algorithm>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "apply/table_buffer.h"

namespace trailgate {
namespace {

class KeylessBuffer : public TableBuffer {
 public:
  KeylessBuffer(const RowLayout& layout, StepBuilder& steps) : layout_(layout), steps_(steps) {}

  void Add(const MappedRow& row, WritePlan& plan) override {
    if (row.if_missing != IfMissing::kRefuse) {
      Flush(plan);
      steps_.AddInOrder(row, false, plan);
      return;
    }
    const std::optional<std::size_t> written =
        row.operation == Operation::kInsert ? std::nullopt : TakeWritten(row.before);
    if (!written) {
      held_.push_back({.operation = row.operation, .before = plan.storage.CopyArray(row.before)});
    }
    const std::size_t slot = written.value_or(held_.size() - 1);
    Held& held = held_[slot];
    if (const std::uint32_t earlier = std::exchange(held.origin, row.origin); earlier != 0) {
      plan.merges.push_back({.later = row.origin, .earlier = earlier});
    }
    if (row.operation == Operation::kDelete) {
      held.operation =
          held.operation == Operation::kInsert ? std::nullopt : std::optional(Operation::kDelete);
      return;
    }
    const std::span<Value> after = plan.storage.CopyArray(row.after);
    const std::span<const Value> earlier = written ? held.after : row.before;
    for (std::size_t index = 0; index < earlier.size(); ++index) {
      if (after[index].IsAbsent()) {
        after[index] = earlier[index];
      }
    }
    held.after = after;
    unindexed_.push_back(slot);
  }

  void Flush(WritePlan& plan) override {
    for (const Operation operation : {Operation::kDelete, Operation::kUpdate, Operation::kInsert}) {
      StepBuilder::Sets sets(steps_, plan);
      for (const Held& held : held_) {
        if (held.operation == operation) {
          sets.Add({&layout_, operation, held.before, held.after, IfMissing::kRefuse, held.origin});
        }
      }
      sets.Finish();
    }
    held_.clear();
    written_.clear();
    unindexed_.clear();
  }

 private:
  struct Held {
    // Empty once an insert has been deleted again.
    std::optional<Operation> operation;
    std::span<const Value> before;
    std::span<const Value> after;
    std::uint32_t origin = 0;
  };

  [[nodiscard]] std::size_t Hash(std::span<const Value> image) const {
    std::size_t hash = 0;
    for (const std::size_t index : layout_.key) {
      hash = (hash * 31) + std::hash<std::string_view>()(image[index].Text());
    }
    return hash;
  }

  // Rows are indexed only when a search needs them, so a table of inserts alone never is.
  [[nodiscard]] std::optional<std::size_t> TakeWritten(std::span<const Value> image) {
    for (const std::size_t slot : unindexed_) {
      written_.emplace(Hash(held_[slot].after), slot);
    }
    unindexed_.clear();
    const std::size_t hash = Hash(image);
    for (auto entry = written_.find(hash); entry != written_.end() && entry->first == hash;
         ++entry) {
      const std::size_t slot = entry->second;
      const auto is_same = [&](std::size_t i) { return held_[slot].after[i] == image[i]; };
      if (std::ranges::all_of(layout_.key, is_same)) {
        written_.erase(entry);
        return slot;
      }
    }
    return std::nullopt;
  }

  const RowLayout& layout_;
  StepBuilder& steps_;
  std::vector<Held> held_;
  // Slots of `held_` that leave a row on the target, by the hash of that row.
  std::unordered_multimap<std::size_t, std::size_t> written_;
  std::vector<std::size_t> unindexed_;
};

}  // namespace

std::unique_ptr<TableBuffer> MakeKeylessBuffer(const RowLayout& layout, StepBuilder& steps) {
  return std::make_unique<KeylessBuffer>(layout, steps);
}

}  // namespace trailgate
