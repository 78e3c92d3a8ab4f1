#pragma once

#include "admin/sync/request.h"
#include "cli/words.h"

namespace trailgate {

// The words after `sync`. Throws kInvalidInput.
[[nodiscard]] SyncRequest ParseSyncRequest(Words words);

}  // namespace trailgate
