#pragma once

#include <memory>
#include <optional>

#include "process/running_group.h"
#include "trail/trail.h"

namespace trailgate {

// Where the group starts in its input for a trail that holds nothing of its own.
[[nodiscard]] SourcePosition BeginningOf(const Group& group);

// The writer for an EXTTRAIL or RMTTRAIL line, which must have been added to the group. The group
// must outlive it.
[[nodiscard]] std::unique_ptr<TrailWriter> OpenOutputTrail(const Group& group,
                                                           const GroupSettings::Trail& line);

// Returns where the group resumes in its input for that trail; empty for its beginning.
[[nodiscard]] std::optional<SourcePosition> RecoverOutputTrail(const Group& group,
                                                               TrailWriter& trail, Log& log);

}  // namespace trailgate
