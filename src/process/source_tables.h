#pragma once

#include <filesystem>
#include <optional>

#include "base/log.h"
#include "params/settings.h"

namespace trailgate {

// The tables that the home's Extract, through any pumps, would write to `trail` now, asked of its
// source. Empty if the chain starts elsewhere; throws if one of those groups could not start.
[[nodiscard]] std::optional<Definitions> TablesFromExtract(const std::filesystem::path& trail);

// The same, or none if they cannot be had: a source that is down must not hold up its trail.
[[nodiscard]] Definitions ForeseeTables(const std::filesystem::path& trail);

// Whether one of those tables has rows on that Extract's source. True if that cannot be told.
[[nodiscard]] bool MayHaveRowsAtSource(const std::filesystem::path& trail,
                                       const TableSchema& table);

// Whether the home's Extract captures schema changes for `trail`. False if that cannot be told.
[[nodiscard]] bool CarriesDdl(const std::filesystem::path& trail);

// The latest description of each table near the start of the trail.
[[nodiscard]] Definitions TablesInTrail(const std::filesystem::path& trail);

}  // namespace trailgate
