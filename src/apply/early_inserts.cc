#include "apply/early_inserts.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <iterator>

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

void EarlyInserts::Open(Target& target, const CheckpointKey& key,
                        std::shared_ptr<const TargetTable> conflicts) {
  Search search{.own_group = key.group_name,
                .group_column = LogColumnNamed(*conflicts, "group_name"),
                .memory_column = LogColumnNamed(*conflicts, "lost_version")};
  search.shape.match = {{LogColumnNamed(*conflicts, "conflict"), LogicalType::kText}};
  search.shape.table = std::move(conflicts);
  search_ = std::make_shared<const Search>(std::move(search));
  has_others_ = MayHaveOtherReplicats(target, key);
}

std::function<void(Target&)> EarlyInserts::TakeCheck() {
  if (watched_.empty()) {
    return nullptr;
  }
  return [search = search_, watched = std::exchange(watched_, {})](Target& target) {
    search->Check(target, watched);
  };
}

void EarlyInserts::Search::Check(Target& target, std::span<const std::uint64_t> watched) const {
  absl::flat_hash_set<std::uint64_t> stored;
  const Value conflict(NameOfConflict(Conflict::kInsertRowExists));
  target.ReadRows(shape, {&conflict, 1}, [&](std::span<const Value> row) {
    if (row[group_column].Text() != own_group) {
      const StoredMemories entry = ParseMemories(row[memory_column].Text());
      stored.insert(entry.memories.begin(), entry.memories.end());
    }
  });
  std::vector<std::uint64_t> found;
  std::ranges::copy_if(watched, std::back_inserter(found),
                       [&](std::uint64_t memory) { return stored.contains(memory); });
  if (!found.empty()) {
    throw Overtaken(std::move(found));
  }
}

}  // namespace trailgate
