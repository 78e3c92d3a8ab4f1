#pragma once

#include <functional>

#include "base/log.h"
#include "home/monitor.h"

namespace trailgate {

// Runs `session` until it returns, starting it again after each lost connection or full disk, with
// a growing pause during which `monitor` shows the cause. The session calls `connected` once it has
// logged in: a login that is refused after that is likely to be a full or restarting server, while
// one refused from the start is a mistake. The session itself says when it is working again.
void KeepConnected(Log& log, Monitor& monitor,
                   const std::function<bool(const std::function<void()>& connected)>& session);

}  // namespace trailgate
