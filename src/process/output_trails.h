#pragma once

#include <memory>

#include "process/running_group.h"
#include "trail/trail.h"

namespace trailgate {

// Where the group starts in its input for a trail that holds nothing of its own.
[[nodiscard]] SourcePosition BeginningOf(const Group& group);

// The writer for an EXTTRAIL or RMTTRAIL line, which must have been added to the group.
[[nodiscard]] std::unique_ptr<TrailWriter> OpenOutputTrail(const Group& group,
                                                           const GroupSettings::Trail& line);

}  // namespace trailgate
