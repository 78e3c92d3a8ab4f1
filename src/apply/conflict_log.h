#pragma once

#include <absl/container/flat_hash_set.h>

#include <deque>
#include <memory>
#include <string>

#include "apply/conflict_judge.h"
#include "db/target.h"

namespace trailgate {

// The target's table of conflicts, which is written with the rows that it is about. It also
// remembers where rows have tied.
class ConflictLog {
 public:
  // Call between transactions.
  void Open(Target& target, const CheckpointKey& key);
  [[nodiscard]] bool IsOpen() const { return shape_ != nullptr; }

  // A number for a tie of this change's row at that TiePlace().
  [[nodiscard]] static std::size_t TieOf(const MappedRow& row, const std::string& place);
  [[nodiscard]] bool HasTies() const { return !ties_.empty(); }
  [[nodiscard]] bool Has(std::size_t tie) const { return ties_.contains(tie); }

  // Passes over a conflict in which nothing was lost or tied, as between two deltas.
  void Add(const MappedRow& row, const BeginRecord& transaction, const Judgement& judgement);

  // What has been added, into the open transaction.
  void Write(Target& target);

  // The transaction has been committed, or rolled back.
  void Keep() { uncommitted_ties_ = 0; }
  void Forget();

 private:
  void ReadTies(Target& target);
  void RememberTie(std::size_t tie);
  void AddText(std::string_view text);
  void AddTime(Timestamp time);
  void AddImage(const RowLayout& layout, std::span<const Value> image);

  std::string group_;
  std::shared_ptr<const WriteShape> shape_;
  WritePlan plan_;
  absl::flat_hash_set<std::size_t> ties_;
  // The same, oldest first.
  std::deque<std::size_t> tie_order_;
  std::size_t uncommitted_ties_ = 0;
};

}  // namespace trailgate
