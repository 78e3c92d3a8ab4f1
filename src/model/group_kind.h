#pragma once

#include <cstdint>
#include <string_view>

namespace trailgate {

enum class GroupKind : std::uint8_t { kExtract, kReplicat };

[[nodiscard]] constexpr std::string_view ToString(GroupKind kind) {
  return kind == GroupKind::kExtract ? "EXTRACT" : "REPLICAT";
}

}  // namespace trailgate
