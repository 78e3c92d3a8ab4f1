#pragma once

#include <optional>

#include "params/login.h"
#include "params/settings.h"
#include "syntax/variables.h"

namespace trailgate {

// What the statements of one file have said so far.
struct Draft {
  bool is_globals = false;
  // GLOBALS too leaves here what it shares with a group's file: notes and exclusions.
  GroupSettings group;
  GlobalSettings globals;

  Variables variables;
  Login login;
  TruncatePolicy truncates = TruncatePolicy::kUnstated;
};

}  // namespace trailgate
