#pragma once

#include <span>
#include <string_view>

#include "admin/request.h"

namespace trailgate {

struct Command {
  // One word or two, in upper case.
  std::string_view name;
  std::string_view arguments;
  // What it does; for one that is not built, what to do instead.
  std::string_view summary;
  // Null for a GoldenGate command that is not built.
  void (*run)(const Request& request) = nullptr;
};

[[nodiscard]] std::span<const Command> AllCommands();

// Takes the name of a built command from the start of `statement`, or throws.
[[nodiscard]] const Command& TakeCommand(Cursor& statement);

// The word in upper case, with EXT and REP written out. Empty if the token is not a word.
[[nodiscard]] std::string CommandWord(const Token& token);

}  // namespace trailgate
