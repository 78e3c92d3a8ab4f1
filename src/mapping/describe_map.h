#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/log.h"
#include "mapping/table_map.h"

namespace trailgate {

// For a person: the two tables, the filters, then each target column's source.
[[nodiscard]] std::vector<std::string> DescribeMap(const TableMap& map);

// Empty unless rows are found by a key that no index of the target serves.
[[nodiscard]] std::optional<std::string> DescribeMissingIndex(const RowLayout& layout);

// Tells `log` of source columns that a COLMAP leaves out.
void ReportDropped(const TableMap& map, Log& log);

}  // namespace trailgate
