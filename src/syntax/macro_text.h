#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "syntax/scanner.h"

// Reads macro definitions and calls as characters, since what they mean depends on where the
// expansion lands. Comments are dropped, and quoted text is never looked into.
namespace trailgate {

using MacroArgument = std::vector<Passage>;

struct Macro {
  // Text, and then perhaps an argument.
  struct Piece {
    std::vector<Passage> text;
    std::optional<std::size_t> parameter;
  };

  // With its marker, as written.
  std::string name;
  Location where;
  std::size_t parameter_count = 0;
  std::vector<Piece> body;
};

// The marker and the name after it, if they come next; otherwise empty.
[[nodiscard]] std::string PeekMacroName(const Scanner& scanner, char marker);

// From after the word MACRO through END;. Even after an Error, the body has been passed.
[[nodiscard]] Macro ReadMacro(Scanner& scanner, char marker, const Location& keyword);

// From after a call's name through its closing bracket, if it has brackets.
[[nodiscard]] std::vector<MacroArgument> ReadMacroArguments(Scanner& scanner);

}  // namespace trailgate
