#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/text.h"

namespace trailgate {

// Whether the trail is a topic, and not a row of files.
[[nodiscard]] inline bool IsKafkaTrail(const std::filesystem::path& trail) {
  constexpr std::string_view kScheme = "kafka:";
  return EqualsIgnoreCase(std::string_view(trail.native()).substr(0, kScheme.size()), kScheme);
}

// These two go by the URL's shape alone, and check nothing.
[[nodiscard]] std::string TopicOfTrail(const std::filesystem::path& trail);
// Whether both name one topic, and have a broker in common.
[[nodiscard]] bool SameKafkaTrail(const std::filesystem::path& left,
                                  const std::filesystem::path& right);

}  // namespace trailgate
