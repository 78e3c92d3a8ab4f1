#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "trail/trail_file.h"

namespace trailgate::trail {

// The last file of a trail, which ends at a transaction boundary and is durable.
struct LastFile {
  FileHeader header;
  std::uint64_t bytes = 0;
  bool has_blocks = false;
  SourcePosition end_position;
};

// Cuts off all that follows the last commit or heartbeat. Empty if the trail has no files.
// The caller holds the writer's lock, and publishes the result.
[[nodiscard]] std::optional<LastFile> RecoverLastFile(const std::filesystem::path& prefix);

}  // namespace trailgate::trail
