#pragma once

#include <vector>

#include "admin/sync/request.h"

namespace trailgate {

// Where the command asks for something else than the home's groups and files are set up for.
[[nodiscard]] std::vector<Error> FindContradictions(const SyncRequest& request, const Feed& feed);

}  // namespace trailgate
