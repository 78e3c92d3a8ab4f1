#pragma once

#include <span>
#include <string>

#include "base/log.h"
#include "params/reactions.h"

namespace trailgate {

// The command, with each variable turned into a quoted use of the environment variable
// TRAILGATE_VAR_<its place, from 1>. So a value is never read as shell syntax, split or globbed.
[[nodiscard]] std::string ShellText(const EventActions::Shell& shell);

// Runs it with /bin/sh, and waits. Its output and any failure go to `log`. Throws kStopped.
void RunShellAction(const EventActions::Shell& shell, std::span<const std::string> values,
                    const Location& where, Log& log);

}  // namespace trailgate
