#pragma once

#include <string>

#include "base/log.h"

namespace trailgate {

// `trailgate teardown` in the current home, of a Replicat or of an Extract that feeds nothing.
// After an interruption the same call finishes the job.
void RunTeardown(const std::string& group, Log& log);

}  // namespace trailgate
