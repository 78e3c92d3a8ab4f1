#pragma once

#include <vector>

#include "copy/load_plan.h"

namespace trailgate {

// The zero dates and NULs that would stop these loads, for want of a rule. It may read every row
// of their tables.
[[nodiscard]] std::vector<Error> FindBadValueProblems(const Feed& feed, const LoadPlan& plan,
                                                      Catalog& target);

}  // namespace trailgate
