#pragma once

#include <cstddef>

#include "base/log.h"
#include "home/group.h"
#include "params/settings.h"

namespace trailgate {

// How many connections write to a target.
struct Workers {
  // Opened at the start. The others are opened when a backlog calls for them.
  std::size_t fewest = 1;
  std::size_t most = 2;
  // In place of `most`, where every answer is slow to come.
  std::size_t most_if_distant = 2;
  // The user asked for several, so batches are cut to keep them all busy.
  bool is_parallel = false;
  // Rules settle refused rows, so no refusal may be hidden by a change of order.
  bool must_see_refusals = false;
};

// `replicat` is null for a load. Says so to `log` if it gives fewer than were asked for.
[[nodiscard]] Workers WorkersFor(const GroupSettings& settings, const Group* replicat, Log& log);

}  // namespace trailgate
