#pragma once

#include <cstdint>

#include "base/log.h"

namespace trailgate {

// What a sync's groups warn of in the background, from now on. It comes from the event log.
class GroupWarnings {
 public:
  GroupWarnings();

  // Those since the last call.
  void PassOn(Log& log);

 private:
  std::uint64_t offset_ = 0;
};

}  // namespace trailgate
