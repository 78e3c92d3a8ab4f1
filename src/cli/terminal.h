#pragma once

#include <optional>
#include <string>

#include "admin/console.h"

namespace trailgate {

[[nodiscard]] bool InputIsTerminal();

// Makes Ctrl-C a request to stop, which cuts short a wait. SIGTERM still ends the process.
void StopOnCtrlC();

// The next byte of standard input; nothing at its end. Throws kStopped.
[[nodiscard]] std::optional<char> ReadInputByte();

// Prompts on standard error, and reads a line. Throws kStopped.
[[nodiscard]] std::string AskAtTerminal(const std::string& prompt, Echo echo);

// As Console::RunSystemShell(), with the child's output sent to `output_fd`.
void RunWithSystemShell(const std::string& script, const std::string& argument, int output_fd);

}  // namespace trailgate
