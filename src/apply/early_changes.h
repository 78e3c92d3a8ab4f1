#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "db/target.h"

// In a mesh, a row may be deleted and its key inserted again. If that insert, or an update of the
// new row, reaches a third site first, it meets the old row, and the delete then finds nothing
// amiss. The two come through different Replicats, so the one that deletes looks in the table of
// conflicts for the other's. It reads only the latest entries, as it does when it connects.
//
// It looks last of all: by then it has had the row's lock, and so that conflict is committed.
namespace trailgate {

// The transaction is to be tried again, knowing these.
class Overtaken : public Error {
 public:
  explicit Overtaken(std::vector<std::uint64_t> memories)
      : Error(ErrorCode::kRowRefused, "a change may have overtaken a delete"),
        memories_(std::move(memories)) {}

  [[nodiscard]] std::span<const std::uint64_t> Memories() const { return memories_; }

 private:
  std::vector<std::uint64_t> memories_;
};

class EarlyChanges {
 public:
  // Call between transactions.
  void Open(Target& target, const CheckpointKey& key, std::shared_ptr<const TargetTable> conflicts);

  // Whether any other Replicat had come to this target by then.
  [[nodiscard]] bool HasOthers() const { return has_others_; }

  // The MemoryOfEarlyChange() of a key that the open transaction frees.
  void Watch(std::uint64_t memory) { watched_.push_back(memory); }

  // Throws Overtaken if another Replicat has stored one of those. Any thread may run it, on the
  // transaction's connection. Empty if there is nothing to look for.
  [[nodiscard]] std::function<void(Target&)> TakeCheck();

  // The transaction has been rolled back.
  void Forget() { watched_.clear(); }

 private:
  struct Search {
    std::shared_ptr<const TargetTable> conflicts;
    std::string own_group;

    void Check(Target& target, std::span<const std::uint64_t> watched) const;
  };

  std::shared_ptr<const Search> search_;
  bool has_others_ = false;
  std::vector<std::uint64_t> watched_;
};

}  // namespace trailgate
