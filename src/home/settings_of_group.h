#pragma once

#include "home/group.h"
#include "params/load.h"

namespace trailgate {

// Throws if the settings are from another group's file.
void RequireFileOf(const Group& group, const GroupSettings& settings);

// From the group's parameter file, with its credentials. Throws if the file is another group's.
[[nodiscard]] GroupSettings LoadSettingsOf(const Group& group);

}  // namespace trailgate
