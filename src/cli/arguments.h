#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "process/run_group.h"

namespace trailgate {

enum class Action : std::uint8_t { kShell, kRun, kHelp, kVersion };

struct Arguments {
  Action action = Action::kShell;
  std::optional<std::string> home;
  // For the shell: each -c on a line of its own.
  std::optional<std::string> commands;
  // For run.
  std::string group;
  RunOptions run_options;
};

// Throws kInvalidInput for a usage error.
[[nodiscard]] Arguments ParseArguments(std::span<const std::string> words);

[[nodiscard]] std::string_view Usage();

}  // namespace trailgate
