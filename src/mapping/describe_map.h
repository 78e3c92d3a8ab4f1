#pragma once

#include <string>
#include <vector>

#include "base/log.h"
#include "mapping/table_map.h"

namespace trailgate {

// For a person: the two tables, the filters, then each target column's source.
[[nodiscard]] std::vector<std::string> DescribeMap(const TableMap& map);

// Tells `log` of source columns that a COLMAP leaves out.
void ReportDropped(const TableMap& map, Log& log);

}  // namespace trailgate
