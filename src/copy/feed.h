#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/log.h"
#include "home/group.h"
#include "params/settings.h"

namespace trailgate {

// One group on the way from a source to a target.
struct Stage {
  Group group;
  GroupSettings settings;
  // Extract and pump: the index in `settings.trails` of the trail that leads on.
  std::size_t trail = 0;
};

// A Replicat, and all that feeds it.
struct Feed {
  DatabaseAddress source;
  // The Extract, then any pumps. It starts with a pump, or is empty, if the Extract is in another
  // home.
  std::vector<Stage> upstream;
  Stage replicat;
  // The home's other Replicats that write to the same database.
  std::vector<GroupSettings> rivals;

  [[nodiscard]] const DatabaseAddress& Target() const { return replicat.settings.database; }
};

// Follows the trails back from a Replicat. If they leave this home, `source` must say where they
// come from, and the groups elsewhere are taken to pass tables on as they are.
[[nodiscard]] Feed FindFeed(std::string_view replicat,
                            const std::optional<DatabaseAddress>& source = std::nullopt);

[[nodiscard]] Feed FeedOf(Stage replicat, const std::optional<DatabaseAddress>& source);

// The groups of this home through which `trail` is written, as in Feed::upstream.
[[nodiscard]] std::vector<Stage> StagesWriting(std::filesystem::path trail);

[[nodiscard]] bool StartsAtDatabase(const std::vector<Stage>& upstream);

// The source's tables that the first of its groups takes.
[[nodiscard]] TableSelection SelectionOf(const Feed& feed);

[[nodiscard]] std::vector<GroupSettings> FindRivals(const GroupSettings& replicat);

}  // namespace trailgate
