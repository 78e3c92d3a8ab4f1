#pragma once

#include "admin/sync/request.h"
#include "admin/sync/view.h"

namespace trailgate {

// `trailgate sync` in the current home: checks, sets up, loads, and follows until it is stopped or
// has caught up. A stop is a failure only where it was to catch up.
void RunSync(const SyncRequest& request, SyncView& view);

}  // namespace trailgate
