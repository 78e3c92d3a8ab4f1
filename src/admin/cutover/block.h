#pragma once

#include <set>

#include "base/log.h"
#include "copy/feed.h"

// Lifting the write blocks of cut-overs, several of which may cover one table.
namespace trailgate {

// The source's tables that the feed takes to the target.
[[nodiscard]] std::set<TableName> ReplicatedTables(const Feed& feed);

// Opens those of the source's tables that no other cut-over of the home has blocked. Returns
// whether any was blocked.
bool LiftBlock(const Feed& feed, std::set<TableName> tables, Log& log);

// The target holds the block of an earlier cut-over, if this feed is the way back.
void OpenTargetToWrites(const Feed& feed, Log& log);

}  // namespace trailgate
