#pragma once

#include <span>

#include "copy/table_flow.h"

namespace trailgate {

// Gives the targets of these flows the partitions that their sources have gained since. Returns
// whether there were any.
bool AddNewPartitions(const Feed& feed, std::span<const TableFlow> flows, Log& log);

// The same for all of the feed's flows.
bool AddNewPartitions(const Feed& feed, Log& log);

}  // namespace trailgate
