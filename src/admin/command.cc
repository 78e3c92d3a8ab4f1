#include "admin/command.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/spelling.h"
#include "base/text.h"

namespace trailgate {
namespace {

const Command* FindCommand(std::string_view name) {
  const std::span<const Command> commands = AllCommands();
  const auto found = std::ranges::find(commands, name, &Command::name);
  return found == commands.end() ? nullptr : &*found;
}

Error UnknownCommand(const Cursor& statement, const std::string& verb,
                     const std::string& two_words) {
  std::vector<std::string_view> names;
  bool known_verb = false;
  for (const Command& command : AllCommands()) {
    names.push_back(command.name);
    known_verb = known_verb || command.name.starts_with(verb + ' ');
  }
  std::optional<std::string> nearest = NearestSpelling(two_words, names);
  if (!nearest && !known_verb) {
    nearest = NearestSpelling(verb, names);
  }
  const Token& culprit = statement.Peek(known_verb ? 1 : 0);
  return {ErrorCode::kInvalidInput,
          known_verb ? fmt::format("unknown command: {} followed by {}", verb, Describe(culprit))
                     : fmt::format("unknown command {}", Describe(culprit)),
          nearest ? fmt::format("write {}, if that is what you meant", *nearest)
                  : "HELP lists the commands",
          culprit.where};
}

}  // namespace

const Command& TakeCommand(Cursor& statement) {
  const std::string verb = CommandWord(statement.Peek());
  const std::string two_words = verb + ' ' + CommandWord(statement.Peek(1));
  const Command* const longer = FindCommand(two_words);
  const Command* const command = longer != nullptr ? longer : FindCommand(verb);
  if (command == nullptr) {
    throw UnknownCommand(statement, verb, two_words);
  }
  if (command->run == nullptr) {
    throw Error(ErrorCode::kNotSupported, fmt::format("{} is not supported yet", command->name),
                std::string(command->summary));
  }
  statement.Take();
  if (longer != nullptr) {
    statement.Take();
  }
  return *command;
}

std::string CommandWord(const Token& token) {
  if (IsKeyword(token, "EXT")) {
    return "EXTRACT";
  }
  if (IsKeyword(token, "REP")) {
    return "REPLICAT";
  }
  return token.kind == TokenKind::kWord ? UpperCase(token.text) : "";
}

}  // namespace trailgate
