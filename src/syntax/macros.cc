#include "syntax/macros.h"

#include <fmt/core.h>

#include <memory>
#include <utility>

#include "base/spelling.h"
#include "base/text.h"
#include "syntax/secrets.h"
#include "syntax/utf8.h"

namespace trailgate {
namespace {

// Calls and passages take time even if they are empty, so they count as some characters.
constexpr std::size_t kCostOfCall = 64;
constexpr std::size_t kCostOfPassage = 16;
constexpr std::size_t kMostMacrosCompared = 1000;

// Of a long chain of calls, the first and the last are the ones to look at.
std::shared_ptr<const std::string> DescribeCall(const Macro& macro, const Location& call) {
  std::string text = fmt::format("in macro {}, called at {}", macro.name, ToString(call));
  if (call.expansion) {
    const std::size_t last_line = call.expansion->rfind('\n');
    text += last_line == std::string::npos ? "\n  " + *call.expansion
                                           : call.expansion->substr(last_line);
  }
  return std::make_shared<const std::string>(std::move(text));
}

// An argument's place is the call already, so what an error lacks there is the definition.
void MarkAsArguments(const Macro& macro, std::vector<MacroArgument>& arguments) {
  if (arguments.empty()) {
    return;
  }
  const auto note = std::make_shared<const std::string>(
      fmt::format("in an argument of macro {}, defined at {}", macro.name, ToString(macro.where)));
  for (MacroArgument& argument : arguments) {
    for (Passage& passage : argument) {
      if (!passage.start.expansion) {
        passage.start.expansion = note;
      }
    }
  }
}

}  // namespace

void Macros::SetMarker(const Token& marker) {
  constexpr std::string_view kAllowed = "#$%^!~|:`";
  if (marker.text.size() != 1 || kAllowed.find(marker.text) == std::string_view::npos) {
    throw Error(ErrorCode::kInvalidInput, "this character cannot mark a macro",
                fmt::format("write one of {}", kAllowed), marker.where);
  }
  if (!macros_.empty() && marker.text.front() != marker_) {
    throw Error(ErrorCode::kInvalidInput, "MACROCHAR comes after a macro's definition",
                "move it above every MACRO and INCLUDE", marker.where);
  }
  marker_ = marker.text.front();
}

std::vector<std::string> Macros::TakeTrace() {
  return std::exchange(trace_, {});
}

bool Macros::AtCall(const Scanner& scanner, bool only_if_defined) const {
  const std::string name = PeekMacroName(scanner, marker_);
  return !name.empty() && !scanner.InValue() &&
         (!only_if_defined || macros_.contains(LowerCase(name)));
}

std::string Macros::Define(Scanner& scanner, const Location& keyword) {
  const Macro macro = ReadMacro(scanner, marker_, keyword);
  const auto [entry, is_new] = macros_.emplace(LowerCase(macro.name), macro);
  if (!is_new) {
    throw Error(
        ErrorCode::kInvalidInput,
        fmt::format("macro {} is defined at {} already", macro.name, ToString(entry->second.where)),
        "rename one of the two, or include its library only once", keyword);
  }
  const std::string echo = scanner.TakeEcho();
  std::string shown = MaskSecrets(echo);
  takes_secrets_ = takes_secrets_ || shown != echo;
  return shown;
}

std::string Macros::Expand(Scanner& scanner) {
  const Location call = scanner.Where();
  const int depth = scanner.Depth() + 1;
  const std::string name = PeekMacroName(scanner, marker_);
  scanner.Skip(name.size());
  std::string shown = scanner.TakeEcho();
  std::vector<MacroArgument> arguments = ReadMacroArguments(scanner);
  if (const std::string echo = scanner.TakeEcho(); !echo.empty()) {
    shown += takes_secrets_ && !arguments.empty() ? fmt::format("({})", kMask) : MaskSecrets(echo);
  }

  const Macro& macro = Find(name, call);
  if (depth > kMaxMacroDepth) {
    scanner.DropInsertedText();
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("macro calls are nested more than {} deep", kMaxMacroDepth),
                fmt::format("check whether {} calls itself", macro.name), call);
  }
  const std::vector<Passage> expansion = Substitute(macro, std::move(arguments), call);
  if (tracing_) {
    Trace(macro, expansion, call);
  }
  scanner.InsertExpansion(expansion, depth);
  return shown;
}

void Macros::CountText(std::size_t characters, const Location& where) {
  added_ += characters;
  if (Exhausted()) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("macros, variables and included files add more than {} characters",
                            kMaxAddedCharacters),
                "check for ones that multiply each other, or split the group", where);
  }
}

const Macro& Macros::Find(const std::string& name, const Location& call) const {
  if (const auto found = macros_.find(LowerCase(name)); found != macros_.end()) {
    return found->second;
  }
  std::vector<std::string_view> names;
  for (const auto& [key, macro] : macros_) {
    if (names.size() == kMostMacrosCompared) {
      break;
    }
    names.push_back(macro.name);
  }
  throw Error(ErrorCode::kInvalidInput, fmt::format("unknown macro or macro parameter {}", name),
              SpellingRemedy(NearestSpelling(name, names),
                             "define it, or INCLUDE its library, above this line; put a name that "
                             "begins with this character in double quotes"),
              call);
}

std::vector<Passage> Macros::Substitute(const Macro& macro, std::vector<MacroArgument> arguments,
                                        const Location& call) {
  if (arguments.size() != macro.parameter_count) {
    throw Error(
        ErrorCode::kInvalidInput,
        fmt::format("macro {}, defined at {}, takes {} argument(s), but is given {}", macro.name,
                    ToString(macro.where), macro.parameter_count, arguments.size()),
        "give one for each of its PARAMS, and put a list in braces: {a, b}", call);
  }
  CountText(kCostOfCall + macro.body.size(), call);
  MarkAsArguments(macro, arguments);
  const std::shared_ptr<const std::string> note = DescribeCall(macro, call);
  std::vector<Passage> expansion;
  const auto add = [&](const Passage& passage) -> Passage& {
    CountText(kCostOfPassage + passage.text.size(), call);
    return expansion.emplace_back(passage);
  };
  for (const Macro::Piece& piece : macro.body) {
    for (const Passage& passage : piece.text) {
      add(passage).start.expansion = note;
    }
    if (piece.parameter) {
      for (const Passage& passage : arguments[*piece.parameter]) {
        add(passage);
      }
    }
  }
  return expansion;
}

void Macros::Trace(const Macro& macro, const std::vector<Passage>& expansion,
                   const Location& call) {
  std::string text;
  for (const Passage& passage : expansion) {
    for (const char32_t character : passage.text) {
      AppendCharacter(character, text);
    }
  }
  trace_.push_back(fmt::format("{}: {} expands to: {}", ToString(call), macro.name,
                               takes_secrets_ ? std::string(kMask) : MaskSecrets(text)));
}

}  // namespace trailgate
