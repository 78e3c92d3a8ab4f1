#pragma once

#include <memory>

#include "db/target.h"
#include "params/settings.h"

namespace trailgate {

// A dry run shows each change by itself, and leaves no trace.
void MakeHarmless(GroupSettings& settings);

// Reads the catalog of `real`, and prints each write to standard output instead of making it.
[[nodiscard]] std::unique_ptr<Target> MakeDryRunTarget(std::unique_ptr<Target> real,
                                                       bool has_checkpoint);

}  // namespace trailgate
