#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "params/settings.h"

namespace trailgate {

// What a group's rules come to on the real tables.
struct ResolvedMappings {
  // For a person: each table's target, key, filters and columns.
  std::vector<std::string> lines;
  std::vector<Error> errors;
};

// Connects to the group's database, and changes nothing. A Replicat's source tables come from the
// Extract of this home that feeds it, else from its trail, else from SOURCEDEFS.
[[nodiscard]] ResolvedMappings ResolveMappings(const GroupSettings& settings);

}  // namespace trailgate
