#pragma once

#include <optional>

#include "base/log.h"
#include "home/control.h"
#include "home/group.h"
#include "trail/trail.h"

namespace trailgate {

// Where a trail's reader has caught up. A running Extract is first asked to catch up itself, so
// that the goal takes in all that the source had committed.
class Goal {
 public:
  // With no `writer`, the goal is the trail's present end.
  Goal(const std::optional<Group>& writer, Log& log);

  // Empty until it is known. Throws kNotFound if the writer ends first.
  [[nodiscard]] std::optional<TrailPosition> Position(TrailReader& trail);

 private:
  std::optional<ControlCall> call_;
  std::optional<TrailPosition> position_;
};

}  // namespace trailgate
