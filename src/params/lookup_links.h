#pragma once

#include "params/draft.h"

namespace trailgate {

// For a statement that has been read to its end: reports each `id.column` that names no lookup
// which has run by then, and has the lookups that a filter needs run before it.
void LinkLookups(TableRule& rule, Draft& draft);

}  // namespace trailgate
