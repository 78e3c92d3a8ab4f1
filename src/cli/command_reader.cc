#include "cli/command_reader.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <istream>
#include <utility>

#include "admin/command_text.h"
#include "base/text.h"
#include "syntax/lexer.h"

namespace trailgate {

// A false alarm is harmless: the lexer then finds two commands in the joined text.
bool MayContinue(std::string_view line) {
  for (std::size_t at = line.find('&'); at != std::string_view::npos; at = line.find('&', at + 1)) {
    const std::size_t next = line.find_first_not_of(" \t\n\u00A0", at + 1);
    if (next == std::string_view::npos || line.substr(next).starts_with("--")) {
      return true;
    }
  }
  return false;
}

CommandReader::CommandReader(std::istream& in, std::string source)
    : in_(in), source_(std::move(source)) {}

std::optional<CommandText> CommandReader::Next() {
  if (ahead_) {
    return std::exchange(ahead_, std::nullopt);
  }
  CommandText command{.start = {source_, line_, 1}};
  std::size_t line_start = 0;
  while (AppendLine(command) && !SystemCommandOf(command.text) &&
         MayContinue(std::string_view(command.text).substr(line_start))) {
    line_start = command.text.size();
  }
  return command.text.empty() ? std::nullopt : std::optional(std::move(command));
}

std::optional<std::string> CommandReader::TakeAnswer() {
  ahead_ = Next();
  std::string word = ahead_ ? UpperCase(ahead_->text) : "";
  absl::StripAsciiWhitespace(&word);
  if (word != "Y" && word != "YES" && word != "N" && word != "NO") {
    return std::nullopt;
  }
  ahead_.reset();
  return word;
}

bool CommandReader::AppendLine(CommandText& command) {
  char byte = 0;
  while (in_.get(byte)) {
    if (command.text.size() >= kMaxTextBytes) {
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("this command is longer than the limit of {} bytes", kMaxTextBytes),
                  "check that the input is a file of commands", command.start);
    }
    if (byte == '\r' && in_.peek() == '\n') {
      continue;
    }
    if (byte == '\r' || byte == '\n') {
      command.text += '\n';
      ++line_;
      return true;
    }
    command.text += byte;
  }
  return false;
}

}  // namespace trailgate
