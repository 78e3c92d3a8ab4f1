#pragma once

#include "admin/request.h"

// The commands that set up a Replicat.
namespace trailgate {

void AddReplicat(const Request& request);

}  // namespace trailgate
