#pragma once

#include <string>
#include <vector>

#include "copy/feed.h"

namespace trailgate {

// One database has many spellings, so this goes by the checkpoints in the target. Adds the home's
// Replicats that have one there to the feed's rivals. Returns the owners of the others, whose
// tables are not known, each as "REP2 in trailgate.checkpoints".
std::vector<std::string> AddListedRivals(Feed& feed);

}  // namespace trailgate
