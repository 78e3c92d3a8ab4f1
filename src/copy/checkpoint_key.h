#pragma once

#include "base/log.h"
#include "db/target.h"
#include "home/group.h"

namespace trailgate {

// Its table is empty until the checkpoint has been created.
[[nodiscard]] CheckpointKey CheckpointKeyOf(const Group& replicat);

// The caller holds the group's lock.
void CreateCheckpointOnce(Group& replicat, Target& target, Log& log);

}  // namespace trailgate
