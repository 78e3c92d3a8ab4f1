#pragma once

#include <filesystem>
#include <optional>

#include "trail/block.h"
#include "trail/trail_store.h"

namespace trailgate::trail {

// Cuts off all that follows the last commit or heartbeat. Empty if the trail has no files.
// The caller holds the writer's lock, and publishes the result.
[[nodiscard]] std::optional<StoredEnd> RecoverLastFile(const std::filesystem::path& prefix);

// Where the source's log stands after `last_block`, which ends at a boundary, or else before the
// file.
[[nodiscard]] SourcePosition PositionAfter(const TrailFile& file,
                                           const std::optional<Block>& last_block);

}  // namespace trailgate::trail
