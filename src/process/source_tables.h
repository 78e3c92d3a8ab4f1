#pragma once

#include <filesystem>
#include <optional>

#include "base/log.h"
#include "params/settings.h"

namespace trailgate {

// For work whose messages belong to another group, or to nobody.
class SilentLog : public Log {
 public:
  void Info(std::string_view /*message*/) override {}
  void Warning(std::string_view /*message*/) override {}
};

// The tables that the home's Extract would write to `trail` now, asked of its source. Empty if the
// trail is written from elsewhere; throws if that Extract could not start.
[[nodiscard]] std::optional<Definitions> TablesFromExtract(const std::filesystem::path& trail);

// The latest description of each table near the start of the trail.
[[nodiscard]] Definitions TablesInTrail(const std::filesystem::path& trail);

}  // namespace trailgate
