#pragma once

#include <cstddef>
#include <vector>

#include "model/schema.h"

namespace trailgate {

// The columns by which a row is found: the key, or without one all that are logged. @RANGE hashes
// them by default, so the choice must never change.
[[nodiscard]] std::vector<std::size_t> IdentifyingColumns(const TableSchema& table);

}  // namespace trailgate
