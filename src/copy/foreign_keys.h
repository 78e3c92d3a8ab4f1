#pragma once

#include "copy/handover.h"

namespace trailgate {

// Gives the tables that loads have made their foreign keys, at a moment when all tables are as of
// one transaction. If the Replicat cannot be brought to such a moment, they go on waiting.
void AddWaitingForeignKeys(const Feed& feed, Handover& handover, Log& log);

}  // namespace trailgate
