#pragma once

#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "apply/conflict_judge.h"
#include "db/target.h"

namespace trailgate {

// A row of kRecalledConflictColumns.
struct RecalledConflict {
  explicit RecalledConflict(std::span<const Value> row)
      : table(row[0].Text()),
        key(row[1].Text()),
        ties(row[2].Text()),
        memories(row[3].Text()),
        group(row[4].Text()) {}

  std::string_view table;
  std::string_view key;
  std::string_view ties;
  std::string_view memories;
  std::string_view group;
};

// The target's table of conflicts, which is written with the rows that it is about. It also
// remembers where rows have tied, and each judgement's memories.
class ConflictLog {
 public:
  // Call between transactions.
  void Open(Target& target, const CheckpointKey& key);
  [[nodiscard]] bool IsOpen() const { return shape_ != nullptr; }

  [[nodiscard]] const std::shared_ptr<const TargetTable>& Table() const { return shape_->table; }

  // A number for a tie of this change's row at that TiePlace().
  [[nodiscard]] static std::uint64_t TieOf(const MappedRow& row, const std::string& place);
  [[nodiscard]] const std::string& Group() const { return group_; }
  [[nodiscard]] bool IsEmpty() const { return hashes_.empty(); }
  [[nodiscard]] bool Has(std::uint64_t hash) const { return hashes_.contains(hash); }

  // Passes over a conflict in which nothing was lost or tied, as between two deltas.
  void Add(const MappedRow& row, const BeginRecord& transaction, const Judgement& judgement);

  // Call between transactions, with memories of another Replicat.
  void Adopt(std::span<const std::uint64_t> memories);

  // What has been added, into the open transaction.
  void Write(Target& target);

  // The transaction has been committed, or rolled back.
  void Keep() { uncommitted_.clear(); }
  void Forget();

 private:
  struct Edit {
    std::uint64_t hash = 0;
    bool is_added = false;
  };

  void Recall(std::span<const Value> row);
  void Remember(std::uint64_t hash);
  void Drop(std::uint64_t hash);
  void AddText(std::string_view text);
  void AddTime(Timestamp time);
  void AddImage(const RowLayout& layout, std::span<const Value> image);

  std::string group_;
  std::shared_ptr<const WriteShape> shape_;
  WritePlan plan_;
  absl::flat_hash_set<std::uint64_t> hashes_;
  // The same, oldest first, and those that have been dropped.
  std::deque<std::uint64_t> order_;
  std::vector<Edit> uncommitted_;
};

// The column lost_version has an entry's memories, and after a minus sign one that it ends.
struct StoredMemories {
  std::vector<std::uint64_t> memories;
  std::optional<std::uint64_t> forgets;
};
[[nodiscard]] StoredMemories ParseMemories(std::string_view text);

}  // namespace trailgate
