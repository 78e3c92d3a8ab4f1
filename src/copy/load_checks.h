#pragma once

#include "copy/load_plan.h"

namespace trailgate {

// Throws what would end a load after it had taken a table from its Replicat, or emptied it: a MAP
// that does not fit, a source that cannot be read, a foreign key in the way. Changes nothing.
void RequireLoadable(const Feed& feed, const LoadPlan& plan, const LoadOptions& options,
                     Target& target, TableMaker& maker);

}  // namespace trailgate
