#pragma once

#include <cstddef>

#include "db/write_plan.h"

namespace trailgate::sql {

// The source emptied one partition, and the target table has none like it.
[[nodiscard]] Refusal NoSuchPartition(std::size_t step, const TruncateStep::Part& part);

}  // namespace trailgate::sql
