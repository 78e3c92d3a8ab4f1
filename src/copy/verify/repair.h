#pragma once

#include <set>
#include <vector>

#include "base/log.h"
#include "copy/feed.h"
#include "copy/verify/report.h"

namespace trailgate::verify {

// Takes these target tables from the Replicat, makes them equal to a new snapshot of their sources,
// and gives them back. Returns a report on each; one that has an error is still held. Throws,
// saying so, if it may have left them all held.
[[nodiscard]] std::vector<TableReport> Repair(const Feed& feed, const std::set<TableName>& targets,
                                              Log& log);

}  // namespace trailgate::verify
