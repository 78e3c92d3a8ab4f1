#pragma once

#include "base/log.h"
#include "home/group.h"

// ALTER REPLICAT ... ACCEPTCHANGE. The caller holds the group's lock.
namespace trailgate {

// Lets it go on past the changed table that it has stopped at.
void AcceptChange(const Group& replicat, Log& reply);

// Has it take every table as it next finds it.
void AcceptAllChanges(const Group& replicat, Log& reply);

}  // namespace trailgate
