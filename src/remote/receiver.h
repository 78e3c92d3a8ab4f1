#pragma once

#include "base/log.h"
#include "remote/route.h"
#include "remote/senders.h"

namespace trailgate::remote {

// Lets another home's Extract write a trail of this one, through a local TrailStore.
[[nodiscard]] Route TrailRoute(Senders& senders, Log& log);

}  // namespace trailgate::remote
