#pragma once

#include "admin/read_position.h"
#include "admin/request.h"
#include "home/group.h"

namespace trailgate {

struct Move {
  PositionOptions to;
  // NOFILTERDUPTRANSACTIONS: a group that goes back delivers again what it has delivered.
  bool repeats = false;
};

// Moves a stopped group, whose lock the caller holds, and saves it.
void Reposition(const Request& request, const Move& move, Group& group);

}  // namespace trailgate
