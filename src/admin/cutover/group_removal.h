#pragma once

#include <span>
#include <vector>

#include "base/log.h"
#include "copy/feed.h"

namespace trailgate {

// A Replicat, and before it those of the groups upstream that feed nothing else.
[[nodiscard]] std::vector<Stage> OwnStages(const std::vector<Stage>& upstream,
                                           const Stage& replicat);

// The groups of this home that read any of its trails.
[[nodiscard]] std::vector<Group> ReadersOf(const Group& writer);

// Stops and deletes the groups of one chain, with their registration, their checkpoint and their
// local trails. Once nothing is registered, the source's other objects go too. A Replicat, by which
// the others are found, is the last to go.
void RemoveStages(std::span<const Stage> stages, Log& log);

}  // namespace trailgate
