#pragma once

#include "cli/shell.h"

namespace trailgate {

// Gives `shell` what is typed at the terminal, until EXIT or Ctrl-D.
void RunInteractively(Shell& shell);

}  // namespace trailgate
