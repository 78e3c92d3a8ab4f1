#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "apply/conflict_memory.h"
#include "base/log.h"
#include "db/target.h"
#include "model/journey.h"
#include "params/settings.h"

namespace trailgate {

// What a Replicat remembers in its target's notes: the sites that this target has been, and the
// path by which each table's changes reach it. The first Replicat to bring a change claims its
// path, and so one that would bring it again by another can stop before it has written anything.
//
// A copy of the target has the notes too, so a Replicat believes only its own about sites.
class PathClaims {
 public:
  enum class Where : std::uint8_t { kElsewhere, kHere, kHereOrInCopy };

  // `key` must outlive it.
  PathClaims(const CheckpointKey& key, std::string site) : key_(key), site_(std::move(site)) {}

  // Between transactions. Without this, it knows nothing of the past and claims nothing.
  void Open(Target& target, const GroupSettings& settings, Log& log);

  [[nodiscard]] Where Locate(const std::string& site) const;

  // Empty if there is nothing to ask of the target.
  [[nodiscard]] std::optional<PathNote> NoteFor(Journey journey, const TableName& target) const;

  // Throws if `held`, which has the note's name in the target, says that changes from the journey's
  // start reach `target` by another path.
  void Settle(Target& connection, const PathNote& note, const PathNote& held,
              const TableName& target) const;

  // The most that is known of a source table, and at least kPossible.
  [[nodiscard]] WayBack WayBackOf(const TableName& source) const;

  // Returns a note to store, unless that was there when it connected. Without one, a restart would
  // get a change past the error that it has just met.
  [[nodiscard]] std::optional<PathNote> LearnWayBack(const TableName& source, WayBack shown);

 private:
  [[nodiscard]] std::string NameOfWayBack(const TableName& source, WayBack way_back) const;
  void Learn(Target& target, const std::vector<PathNote>& notes, const GroupSettings& settings);
  [[nodiscard]] bool AreOnePath(const PathNote& held, const PathNote& note) const;
  [[nodiscard]] Error SecondPath(const PathNote& held, const PathNote& note,
                                 const TableName& target) const;

  const CheckpointKey& key_;
  std::string site_;
  bool is_open_ = false;
  std::set<std::string> former_sites_;
  // Those that the home has read at the target's address.
  std::set<std::string> captured_here_;
  // The bodies of this Replicat's notes when it connected, by name.
  std::map<std::string, std::string> own_;
  // It is filled from those as tables are asked about.
  mutable std::map<TableName, WayBack> ways_back_;
};

}  // namespace trailgate
