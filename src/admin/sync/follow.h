#pragma once

#include <string>

#include "admin/sync/group_warnings.h"
#include "admin/sync/view.h"

// A sync's groups once its tables are loaded.
namespace trailgate {

// Shows their state until both have been stopped from elsewhere. Throws an abend, and kStopped.
void FollowGroups(GroupWarnings& warnings, SyncView& view);

// Returns once the target has all that the source had committed. The Extract must be running; the
// Replicat runs in this process, unless it is running already.
void CatchUpGroups(const Feed& feed, SyncView& view);

}  // namespace trailgate
