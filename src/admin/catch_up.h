#pragma once

#include <functional>
#include <string>

#include "base/log.h"
#include "home/group.h"

// Following a marker through running groups. Each wait calls `meanwhile` now and then, which may
// throw to end it, and throws if the group ends first.
namespace trailgate {

// Throws the cause if the group has abended, unless KILL or STOP was meant to end it.
void ThrowIfAbended(const std::string& name);

// Returns once its trails hold all that the source has committed.
void CatchUpExtract(const std::string& name, const std::function<void()>& meanwhile);

// Returns once a pump or a Replicat has delivered all that its trail holds now.
void CatchUpReader(const Group& reader, const std::function<void()>& meanwhile, Log& log);

}  // namespace trailgate
