#pragma once

#include "base/log.h"
#include "copy/feed.h"

namespace trailgate::verify {

// Runs each of the feed's Extracts and pumps that is not running until it has caught up, and says
// so. Throws kUnavailable if one abends, or gets nowhere for a minute.
void RunStoppedUpstream(const Feed& feed, Log& log);

}  // namespace trailgate::verify
