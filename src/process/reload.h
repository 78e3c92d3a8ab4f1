#pragma once

#include "home/control.h"
#include "process/running_group.h"

namespace trailgate {

// Answers kReloadRequest. If it returns true the statements have been replaced, and the session
// that was built on the old ones must end at once.
[[nodiscard]] bool AnswerReloadRequest(const ControlRequest& request, RunningGroup& running,
                                       Log& log);

}  // namespace trailgate
