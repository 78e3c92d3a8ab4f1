#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/log.h"
#include "copy/table_flow.h"
#include "home/hold.h"
#include "trail/trail.h"

// A feed's groups and changes, as a cut-over needs to see them.
namespace trailgate {

// One cut-over or teardown of a group runs at a time. Throws kInUse.
[[nodiscard]] File LockCutover(const Group& group);

// From the Extract to the Replicat.
[[nodiscard]] std::vector<std::string> GroupNamesOf(const Feed& feed);

// Starts in the background those that are not running, and returns once they have started.
void StartMissing(std::span<const std::string> groups);

// Commits a marker on the source, and returns once it has passed through every group, all of which
// must be running. Throws kUnavailable if that takes longer than `patience`.
void FollowMarker(const Feed& feed, std::optional<std::chrono::seconds> patience, Log& log);

// Notices changes that reach the Replicat's trail from now on.
class ChangeWatch {
 public:
  ChangeWatch(const Feed& feed, std::span<const TableFlow> flows);

  // A table of the flows that has changed.
  [[nodiscard]] std::optional<TableName> FindChange();

 private:
  // Keeps the trail's files in place.
  Hold hold_{Chore::kPurging};
  std::unique_ptr<TrailReader> trail_;
  std::set<TableName> tables_;
};

}  // namespace trailgate
