#pragma once

#include <string>
#include <vector>

#include "params/reactions.h"

namespace trailgate {

// An EVENTACTIONS clause whose statement has let a change through.
struct Event {
  const EventActions* actions = nullptr;
  // Of the variables of all its SHELL actions, in order. NULL and MISSING are empty.
  std::vector<std::string> values;
};

// Whether the change that fires these actions goes no further.
[[nodiscard]] inline bool StopsChange(const EventActions& actions) {
  using enum EventActions::Skip;
  return actions.ending == EventActions::Ending::kAbort ||
         (actions.skip != kNone && actions.skip != kRestOfTransaction);
}

}  // namespace trailgate
