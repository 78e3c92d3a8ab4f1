#pragma once

#include <functional>

#include "base/log.h"

namespace trailgate {

// Runs `session` until it returns, starting it again after each lost connection, with a growing
// pause. The session calls `connected` once it has logged in: a login that is refused after that is
// likely to be a full or restarting server, while one refused from the start is a mistake.
void KeepConnected(Log& log,
                   const std::function<void(const std::function<void()>& connected)>& session);

}  // namespace trailgate
