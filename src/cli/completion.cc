#include "cli/completion.h"

#include <absl/strings/str_split.h>

#include <set>

#include "admin/command.h"
#include "base/text.h"
#include "home/group.h"

namespace trailgate {
namespace {

std::vector<std::string> SplitWords(std::string_view text) {
  return absl::StrSplit(std::string(text), absl::ByAnyChar(" \t,[]|()"), absl::SkipEmpty());
}

// A command that names one kind of group is offered only those.
void OfferGroups(const std::string& typed, std::set<std::string>& words) {
  try {
    for (const Group& group : ListGroups()) {
      const bool is_extract = group.kind == GroupKind::kExtract;
      if (!typed.ends_with(is_extract ? "REPLICAT " : "EXTRACT ")) {
        words.insert(group.name);
      }
    }
  } catch (const Error&) {
    return;  // the command itself will name the damaged file
  }
}

void OfferArguments(const Command& command, const std::string& typed,
                    std::set<std::string>& words) {
  const bool is_first = typed.size() == command.name.size() + 1;
  const bool after_kind = typed.ends_with("EXTRACT ") || typed.ends_with("REPLICAT ");
  if ((is_first || after_kind) && command.arguments.find("group") != std::string_view::npos) {
    OfferGroups(typed, words);
    if (after_kind) {
      return;
    }
  }
  const std::string_view options =
      is_first ? command.arguments.substr(0, command.arguments.find(',')) : command.arguments;
  for (const std::string& word : SplitWords(options)) {
    if (word != LowerCase(word) && word == UpperCase(word)) {
      words.insert(word);
    }
  }
}

}  // namespace

std::vector<std::string> CompleteCommand(std::string_view before) {
  std::string typed;
  for (const std::string& word : SplitWords(before.substr(before.rfind(';') + 1))) {
    if (!typed.empty() || !EqualsIgnoreCase(word, "HELP")) {
      typed += CommandWord({.kind = TokenKind::kWord, .text = word}) + ' ';
    }
  }
  std::set<std::string> words;
  const Command* named = nullptr;
  for (const Command& command : AllCommands()) {
    const std::string name = std::string(command.name) + ' ';
    if (command.run == nullptr) {
      continue;
    }
    if (typed.starts_with(name)) {
      named = named == nullptr || named->name.size() < command.name.size() ? &command : named;
    } else if (name.starts_with(typed)) {
      words.insert(SplitWords(name.substr(typed.size())).front());
    }
  }
  if (named != nullptr) {
    OfferArguments(*named, typed, words);
  }
  return {words.begin(), words.end()};
}

}  // namespace trailgate
