#pragma once

#include <string>

#include "base/log.h"

namespace trailgate {

struct CutoverRequest {
  // A Replicat.
  std::string group;
  bool block_writes = false;
  bool reverse = false;
  // Instead: lift the block from the source, and give up a cut-over that has no way back.
  bool unblock = false;
};

// `trailgate cutover` in the current home. Unless it has let the application into the target, a
// failure or a stop undoes it; after a crash, the same call does that first.
void RunCutover(const CutoverRequest& request, Log& log);

}  // namespace trailgate
