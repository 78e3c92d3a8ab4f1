#pragma once

#include <filesystem>
#include <string_view>

#include "base/text.h"

namespace trailgate {

// Whether the trail is a topic, and not a row of files.
[[nodiscard]] inline bool IsKafkaTrail(const std::filesystem::path& trail) {
  constexpr std::string_view kScheme = "kafka:";
  return EqualsIgnoreCase(std::string_view(trail.native()).substr(0, kScheme.size()), kScheme);
}

}  // namespace trailgate
