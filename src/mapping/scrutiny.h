#pragma once

#include "mapping/table_map.h"

namespace trailgate {

// How closely a statement's changes must be watched for its collisions and errors to be settled
// just as they would be one row at a time.
[[nodiscard]] Scrutiny ScrutinyOf(const TableMap& map, bool handles_collisions);

}  // namespace trailgate
