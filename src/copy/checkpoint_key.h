#pragma once

#include "base/log.h"
#include "db/target.h"
#include "home/group.h"

namespace trailgate {

// As the home has it now: another process may have created its checkpoint since it was read.
[[nodiscard]] Group AsStoredNow(const Group& replicat);

// Its table is empty until the checkpoint has been created.
[[nodiscard]] CheckpointKey CheckpointKeyOf(const Group& replicat);

// The caller holds the group's lock.
void CreateCheckpointOnce(Group& replicat, Target& target, Log& log);

}  // namespace trailgate
