#include "admin/command.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "base/spelling.h"
#include "base/text.h"

namespace trailgate {
namespace {

constexpr std::size_t kMostWordsInName = 4;

// The statement's first `count` words, as the table of commands would spell them.
std::string LeadingWords(const Cursor& statement, std::size_t count) {
  std::string words = CommandWord(statement.Peek());
  for (std::size_t index = 1; index < count; ++index) {
    words += ' ' + CommandWord(statement.Peek(index));
  }
  return words;
}

Error UnknownCommand(const Cursor& statement) {
  const std::string verb = LeadingWords(statement, 1);
  std::vector<std::string_view> names;
  names.reserve(AllCommands().size());
  bool known_verb = false;
  for (const Command& command : AllCommands()) {
    // Any short word is near to SH and !.
    if (command.name.size() > 2) {
      names.push_back(command.name);
    }
    known_verb = known_verb || command.name.starts_with(verb + ' ');
  }
  std::optional<std::string> nearest = NearestSpelling(LeadingWords(statement, 2), names);
  if (!nearest && !known_verb) {
    nearest = NearestSpelling(verb, names);
  }
  const std::string help = known_verb ? "HELP " + verb : "HELP";
  const Token& culprit = statement.Peek(known_verb ? 1 : 0);
  return {ErrorCode::kInvalidInput,
          known_verb ? fmt::format("unknown command: {} followed by {}", verb, Describe(culprit))
                     : fmt::format("unknown command {}", Describe(culprit)),
          SpellingRemedy(nearest, help + " lists the commands"), culprit.where};
}

}  // namespace

const Command& TakeCommand(Cursor& statement) {
  const std::span<const Command> commands = AllCommands();
  for (std::size_t count = kMostWordsInName; count > 0; --count) {
    const auto found = std::ranges::find(commands, LeadingWords(statement, count), &Command::name);
    if (found == commands.end()) {
      continue;
    }
    if (found->run == nullptr) {
      throw Error(ErrorCode::kNotSupported, fmt::format("{} does not apply here", found->name),
                  std::string(found->summary));
    }
    for (std::size_t taken = 0; taken < count; ++taken) {
      statement.Take();
    }
    return *found;
  }
  throw UnknownCommand(statement);
}

std::string CommandWord(const Token& token) {
  constexpr auto kShortForms = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"EXT", "EXTRACT"}, {"REP", "REPLICAT"}, {"MGR", "MANAGER"}, {"PARAM", "PARAMS"}});
  for (const auto& [short_form, word] : kShortForms) {
    if (IsKeyword(token, short_form)) {
      return std::string(word);
    }
  }
  return token.kind == TokenKind::kWord || IsSymbol(token, '!') ? UpperCase(token.text) : "";
}

}  // namespace trailgate
