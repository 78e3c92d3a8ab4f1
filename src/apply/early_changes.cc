#include "apply/early_changes.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "apply/conflict_log.h"

namespace trailgate {
namespace {

// Each leaves a note when it connects.
bool MayHaveOtherReplicats(Target& target, const CheckpointKey& key) try {
  const std::optional<std::vector<PathNote>> notes = target.OpenNotes(key);
  return !notes || std::ranges::any_of(
                       *notes, [&](const PathNote& note) { return note.owner != key.group_id; });
} catch (const Error& error) {
  if (error.Code() != ErrorCode::kPermissionDenied) {
    throw;
  }
  return true;
}

}  // namespace

void EarlyChanges::Open(Target& target, const CheckpointKey& key,
                        std::shared_ptr<const TargetTable> conflicts) {
  search_ = std::make_shared<const Search>(Search{std::move(conflicts), key.group_name});
  has_others_ = MayHaveOtherReplicats(target, key);
}

std::function<void(Target&)> EarlyChanges::TakeCheck() {
  if (watched_.empty()) {
    return nullptr;
  }
  return [search = search_, watched = std::exchange(watched_, {})](Target& target) {
    search->Check(target, watched);
  };
}

void EarlyChanges::Search::Check(Target& target, std::span<const std::uint64_t> watched) const {
  absl::flat_hash_set<std::uint64_t> sought(watched.begin(), watched.end());
  std::vector<std::uint64_t> found;
  target.ReadLatestConflicts(*conflicts, [&](std::span<const Value> row) {
    const RecalledConflict entry(row);
    if (entry.group == own_group) {
      return;
    }
    for (const std::uint64_t memory : ParseMemories(entry.memories).memories) {
      if (sought.erase(memory) > 0) {
        found.push_back(memory);
      }
    }
  });
  if (!found.empty()) {
    throw Overtaken(std::move(found));
  }
}

}  // namespace trailgate
