#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "trail/trail.h"

// Looking for a place in a trail, wherever it is kept. Each moves the reader.
namespace trailgate::trail {

// For a reader that looks at no row.
[[nodiscard]] inline bool LeaveAllEncoded(const TableSchema& /*table*/) {
  return true;
}

// From the start of that file on: before the first transaction that is wanted, or else the end.
[[nodiscard]] TrailPosition BoundaryBefore(
    TrailReader& reader, std::uint32_t first_file,
    const std::function<bool(const BeginRecord&)>& is_wanted);

// The first source time that the trail gives from the start of that file on.
[[nodiscard]] std::optional<Timestamp> FirstTime(TrailReader& reader, std::uint32_t sequence);

}  // namespace trailgate::trail
