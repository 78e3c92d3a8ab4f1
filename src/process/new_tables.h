#pragma once

#include <functional>
#include <vector>

#include "process/running_group.h"

namespace trailgate {

// Changes to a table that an earlier run left out have been passed over, and are not read again.
// Warns of each such table that the Extract now takes, and records its patterns for the next run.
void ReportNewTables(RunningGroup& running, const SourcePosition& start,
                     const std::function<std::vector<ListedTable>()>& list_tables, Log& log);

}  // namespace trailgate
