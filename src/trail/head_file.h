#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/file.h"
#include "model/position.h"

// <prefix>.head says how much of a trail is durable. After a power cut it may say too little, but
// it never says too much.
namespace trailgate::trail {

struct Head {
  std::string trail_id;
  TrailPosition end;
};

[[nodiscard]] std::filesystem::path HeadPath(const std::filesystem::path& prefix);

// Empty if the file is missing or has no bytes. Throws kDamaged if it stays unreadable.
[[nodiscard]] std::optional<Head> ReadHead(const std::filesystem::path& prefix);

// `file` is open on HeadPath(). Does not sync it.
void PublishHead(const File& file, const Head& head);

}  // namespace trailgate::trail
