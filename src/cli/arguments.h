#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "process/run_group.h"

namespace trailgate {

enum class Action : std::uint8_t { kShell, kRun, kCheck, kEval, kDefgen, kHelp, kVersion };

struct Arguments {
  Action action = Action::kShell;
  std::optional<std::string> home;
  // For the shell: each -c on a line of its own.
  std::optional<std::string> commands;
  // For run.
  std::string group;
  RunOptions run_options;
  // For check, and one for defgen.
  std::vector<std::string> files;
  bool connect = false;
  std::optional<std::string> report_file;
  // For eval.
  std::string expression;
  std::vector<std::string> assignments;
};

// Throws kInvalidInput for a usage error.
[[nodiscard]] Arguments ParseArguments(std::span<const std::string> words);

[[nodiscard]] std::string_view Usage();

}  // namespace trailgate
