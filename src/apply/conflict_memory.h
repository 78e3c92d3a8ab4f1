#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mapping/conflict_rules.h"

// What a Replicat remembers of its conflicts, each as a hash, and which later changes that
// concerns.
//
// Ranks and sums give the same row in any order. Deletes, and the inserts that follow them, do not:
// each site may see them as free of conflict, and still end with another row. But some site has
// then had a conflict at that row before, and so it is there that the difference can be caught.
namespace trailgate {

// Whether the target's own changes reach the source. Only then is there another side to agree with.
enum class WayBack : std::uint8_t {
  kNone,
  // The target may be captured, but nothing has come back: it may be the middle of a chain.
  kPossible,
  kPair,
  // Some site's changes reach it by another way than through the source, as in a ring too.
  kMesh,
};

// One source table of one Replicat.
struct ConflictLink {
  std::string_view group;
  const TableName& source;
  std::function<bool(std::uint64_t)> remembers;
  // The source's trail keeps the changes that it has had from other sites, and they can be mapped.
  bool has_echoes = true;
  bool is_mesh = false;

  // Whether the echoes show, in order, what has become of each of the target's changes.
  [[nodiscard]] bool CanFollow() const { return has_echoes && !is_mesh; }
};

enum class Hazard : std::uint8_t {
  kNone,
  // The source has taken or deleted a version that has lost here.
  kLostVersion,
  // The source has gone back to a version that it had left with a conflict.
  kVersionUsedAgain,
  // It starts from a version that the target refused, and so cannot rightly hold.
  kFollowsLoser,
  // A key that has had a conflict is inserted again, and the rules cannot tell old row from new.
  kKeyUsedAgain,
  // A row that has had a conflict is changed in a way whose order matters, and cannot be followed.
  kOrderMatters,
  // It frees a key at which another Replicat has had a conflict, and may have had to come first.
  kOvertaken,
};

// An echo is any change that the source has had from a Replicat, and that is not applied here.
[[nodiscard]] Hazard HazardOf(const ConflictRules& rules, const MappedRow& row, bool is_echo,
                              const ConflictLink& link);

// Whether it is the table's first change that would be kOrderMatters in a mesh. The link may yet
// turn out to be in one.
[[nodiscard]] bool IsFirstToNeedOrder(const ConflictRules& rules, const MappedRow& row,
                                      const ConflictLink& link);

// Whether either of those holds, so that it must be judged even if it meets no conflict.
[[nodiscard]] bool FollowsConflict(const ConflictRules& rules, const MappedRow& row, bool is_echo,
                                   const ConflictLink& link);

// Whether OVERWRITE alone settles two updates, as on the way from a site that always wins.
[[nodiscard]] bool YieldsWholeRows(const ConflictRules& rules);

// Whether it is a delete, or an update that changes the key.
[[nodiscard]] bool FreesKey(const MappedRow& row);

// The row that a change leaves, or else deletes.
[[nodiscard]] std::vector<Value> ImageAfter(const MappedRow& row);

// Whether an update leaves a group's rank as it is, and its values less than they were.
[[nodiscard]] bool FallsAtOneRank(const ConflictRules& rules, const ConflictRules::Group& group,
                                  const MappedRow& update);

// Whether it does that to any group, or lowers any rank.
[[nodiscard]] bool HasFallingGroup(const ConflictRules& rules, const MappedRow& update);

// Of two rows with one rank: whether `left` is the greater, in an order that all sites share.
[[nodiscard]] bool WinsTie(const ConflictRules& rules, const ConflictRules::Group& group,
                           std::span<const Value> left, std::span<const Value> right);

// For this version of a row: of the whole, or where rows are merged, of each part that OVERWRITE
// settles. Ranks and sums need none.
[[nodiscard]] std::vector<std::uint64_t> MemoriesOfVersion(const ConflictRules& rules,
                                                           std::span<const Value> image);

// Those of the version that an echo brings, or deletes, which are remembered and new in it.
[[nodiscard]] std::vector<std::uint64_t> LostVersionsIn(const ConflictRules& rules,
                                                        const MappedRow& echo,
                                                        const ConflictLink& link);

// For a conflict at the row with the key that is in this image.
[[nodiscard]] std::uint64_t MemoryOfKey(const ConflictRules& rules, const MappedRow& row,
                                        std::span<const Value> image);

// For a conflict at that key, where the change may have overtaken a delete. That delete
// comes through another of the target's Replicats, so all of them heed this memory.
[[nodiscard]] std::uint64_t MemoryOfEarlyChange(const ConflictRules& rules, const MappedRow& row,
                                                std::span<const Value> image);

// For an update that has fallen at one rank, and tied at that place. If the row rises again, the
// other side may have taken this side's change with no conflict.
[[nodiscard]] std::uint64_t MemoryOfFall(const ConflictRules& rules, const MappedRow& update,
                                         const std::string& place);

// For the version that a change started from, which then met a conflict.
[[nodiscard]] std::uint64_t MemoryOfStart(const ConflictRules& rules, std::span<const Value> image);

// What became of a version in a conflict, other than being lost.
enum class Part : std::uint8_t { kKept = 1, kRefused };
[[nodiscard]] std::uint64_t MemoryOfPart(const ConflictRules& rules, std::span<const Value> image,
                                         Part part);

// For a conflict that two sites can settle, and three cannot.
[[nodiscard]] std::uint64_t MemoryOfOrder(const ConflictLink& link);

// For having settled such a conflict as the stance says.
[[nodiscard]] std::uint64_t MemoryOfSide(const TableName& source, Conflict conflict,
                                         std::string_view stance);

// For a change that would have been an error, had the target been known to be one of a pair.
[[nodiscard]] std::uint64_t MemoryOfDoubt(const ConflictLink& link);

// Call when a change has come back. Throws if what was settled before is now known to be wrong.
void CheckEarlierConflicts(const ConflictLink& link, std::string_view shared_stance);

}  // namespace trailgate
