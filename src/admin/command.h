#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "admin/request.h"

namespace trailgate {

// The event log records each command that changes something.
enum class Effect : std::uint8_t { kChanges, kReads };

struct Command {
  // Words in upper case, written out in full. The longest name that fits a statement is chosen,
  // so INFO gets what INFO TRANDATA does not.
  std::string_view name;
  std::string_view arguments;
  // What it does, with no full stop; for one that does not apply, why, and what to do instead.
  std::string_view summary;
  // Null for a GoldenGate command that does not apply here.
  void (*run)(const Request& request) = nullptr;
  Effect effect = Effect::kChanges;
};

// The tables of all the families of commands, joined.
[[nodiscard]] std::span<const Command> AllCommands();

// Takes the name of a command that can run from the start of `statement`, or throws.
[[nodiscard]] const Command& TakeCommand(Cursor& statement);

// The word in upper case, with EXT, REP, MGR and PARAM written out. Empty if it is not a word.
[[nodiscard]] std::string CommandWord(const Token& token);

}  // namespace trailgate
