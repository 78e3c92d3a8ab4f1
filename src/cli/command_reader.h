#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"

namespace trailgate {

struct CommandText {
  std::string text;
  Location start;
};

// Whether the line seems to end in &.
[[nodiscard]] bool MayContinue(std::string_view line);

// Takes a line at a time from a stream, so that a command runs before the next is typed.
class CommandReader {
 public:
  // `source` names the stream in the places of errors.
  CommandReader(std::istream& in, std::string source);

  // A line, with those that & joins to it; nothing at the end. Throws if it is over the limit.
  [[nodiscard]] std::optional<CommandText> Next();

  // Takes the next line only if it is Y, YES, N or NO, and returns that word.
  [[nodiscard]] std::optional<std::string> TakeAnswer();

 private:
  // Returns false at the end of the stream.
  bool AppendLine(CommandText& command);

  std::istream& in_;
  std::string source_;
  int line_ = 1;
  // Read in search of an answer, and still to be run.
  std::optional<CommandText> ahead_;
};

}  // namespace trailgate
