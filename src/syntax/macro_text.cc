#include "syntax/macro_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/text.h"
#include "syntax/characters.h"

namespace trailgate {
namespace {

// Positions, by name in lower case.
using Parameters = std::unordered_map<std::string, std::size_t>;

constexpr std::size_t kLongestName = 200;

bool AtWord(const Scanner& scanner, std::string_view word) {
  return scanner.At(word) && !IsWordCharacter(scanner.Peek(word.size()));
}

bool AtComment(const Scanner& scanner) {
  return scanner.At("--") || IsDash(scanner.Peek());
}

// The keyword, and not a column of that name.
bool AtCommentWord(const Scanner& scanner) {
  constexpr std::string_view kKeyword = "COMMENT";
  return AtWord(scanner, kKeyword) && !IsOneOf(scanner.PeekPastBlanks(kKeyword.size()), U"=,).;");
}

bool IsSpacing(char32_t character) {
  return IsBlank(character) || IsOneOf(character, U"\n&");
}

void SkipSpacing(Scanner& scanner) {
  while (true) {
    if (AtComment(scanner) || AtCommentWord(scanner)) {
      scanner.SkipRestOfLine();
    } else if (IsSpacing(scanner.Peek())) {
      scanner.Skip();
    } else {
      return;
    }
  }
}

void TrimEnd(std::vector<Passage>& passages) {
  while (!passages.empty() && IsSpacing(passages.back().text.back())) {
    passages.back().text.pop_back();
    if (passages.back().text.empty()) {
      passages.pop_back();
    }
  }
}

bool EndsWithSqlKeyword(const std::vector<Passage>& passages) {
  if (passages.empty()) {
    return false;
  }
  std::string word;
  const std::u32string& text = passages.back().text;
  const auto last = std::ranges::find_if_not(text.rbegin(), text.rend(), IsSpacing);
  for (auto at = last; at != text.rend() && IsVariableCharacter(*at); ++at) {
    word += static_cast<char>(*at);
  }
  std::ranges::reverse(word);
  return EqualsIgnoreCase(word, "QUERY") || EqualsIgnoreCase(word, "SQLEXEC");
}

// One character, or a whole quoted text. An unclosed quote is left for the lexer to refuse.
void TakeUnit(Scanner& scanner, std::vector<Passage>& into) {
  const char32_t first = scanner.Peek();
  const bool is_sql = IsQuote(first) && EndsWithSqlKeyword(into);
  scanner.TakeInto(into);
  if (!IsQuote(first)) {
    return;
  }
  const char32_t straight = IsSingleQuote(first) ? U'\'' : U'"';
  const auto closes = [&](char32_t next) {
    return next == straight ||
           (first != straight && IsQuote(next) && IsSingleQuote(next) == IsSingleQuote(first));
  };
  bool continued = false;
  while (scanner.Peek() != kNoCharacter && (is_sql || continued || !scanner.At("\n"))) {
    const char32_t next = scanner.Peek();
    scanner.TakeInto(into);
    if (closes(next)) {
      if (!closes(scanner.Peek())) {
        return;
      }
      scanner.TakeInto(into);
    }
    continued = next == U'&' || (continued && IsBlank(next));
  }
}

std::string TakeName(Scanner& scanner, char marker, std::string_view what) {
  SkipSpacing(scanner);
  std::string name = PeekMacroName(scanner, marker);
  if (name.empty()) {
    throw Error(ErrorCode::kInvalidInput, fmt::format("expected the name of {}", what),
                fmt::format("write {} and then letters, digits or _", marker), scanner.Where());
  }
  scanner.Skip(name.size());
  SkipSpacing(scanner);
  return name;
}

void Expect(Scanner& scanner, std::string_view text, char marker) {
  SkipSpacing(scanner);
  if (!scanner.At(text)) {
    throw Error(ErrorCode::kInvalidInput, fmt::format("expected {} in this macro", text),
                fmt::format("write MACRO {0}name PARAMS ({0}a, {0}b) BEGIN ... END;", marker),
                scanner.Where());
  }
  scanner.Skip(text.size());
  SkipSpacing(scanner);
}

Parameters ReadParameters(Scanner& scanner, char marker) {
  Parameters parameters;
  if (!AtWord(scanner, "PARAMS")) {
    return parameters;
  }
  Expect(scanner, "PARAMS", marker);
  Expect(scanner, "(", marker);
  while (!scanner.At(")")) {
    if (!parameters.empty()) {
      Expect(scanner, ",", marker);
    }
    const Location where = scanner.Where();
    const std::string name = TakeName(scanner, marker, "a parameter");
    if (!parameters.emplace(LowerCase(name), parameters.size()).second) {
      throw Error(ErrorCode::kInvalidInput, fmt::format("parameter {} is listed twice", name),
                  "give each parameter a name of its own", where);
    }
  }
  scanner.Skip();
  return parameters;
}

// Unless it is a call, #tab_old is the parameter #tab and then _old.
std::optional<std::size_t> AcceptParameter(Scanner& scanner, char marker,
                                           const Parameters& parameters) {
  std::string name = LowerCase(PeekMacroName(scanner, marker));
  const bool is_call = !name.empty() && scanner.PeekPastBlanks(name.size()) == U'(';
  while (!name.empty()) {
    if (const auto found = parameters.find(name); found != parameters.end()) {
      scanner.Skip(name.size());
      return found->second;
    }
    const std::size_t underscore = name.rfind('_');
    name.resize(is_call || underscore == std::string::npos ? 0 : underscore);
  }
  return std::nullopt;
}

bool AcceptEnd(Scanner& scanner) {
  if (!scanner.At("END")) {
    return false;
  }
  std::size_t ahead = 3;
  while (IsSpacing(scanner.Peek(ahead))) {
    ++ahead;
  }
  if (scanner.Peek(ahead) != U';') {
    return false;
  }
  scanner.Skip(ahead + 1);
  return true;
}

// Nothing if the text ends first.
std::optional<std::vector<Macro::Piece>> ReadBody(Scanner& scanner, char marker,
                                                  const Parameters& parameters) {
  std::vector<Macro::Piece> body(1);
  bool starts_word = true;
  while (!starts_word || !AcceptEnd(scanner)) {
    const char32_t next = scanner.Peek();
    if (next == kNoCharacter) {
      return std::nullopt;
    }
    if (AtComment(scanner) || (starts_word && AtCommentWord(scanner))) {
      scanner.SkipRestOfLine();
    } else if (const auto parameter = AcceptParameter(scanner, marker, parameters)) {
      body.back().parameter = parameter;
      body.emplace_back();
    } else {
      TakeUnit(scanner, body.back().text);
    }
    starts_word = IsSpacing(next) || IsOneOf(next, U";)") || IsQuote(next);
  }
  TrimEnd(body.back().text);
  return body;
}

// Up to a comma or a closing bracket that is not enclosed, or the end of the statement.
MacroArgument ReadArgument(Scanner& scanner) {
  MacroArgument argument;
  SkipSpacing(scanner);
  bool in_list = scanner.At("{");
  if (in_list) {
    scanner.Skip();
    SkipSpacing(scanner);
  }
  int depth = 0;
  while (scanner.Peek() != kNoCharacter) {
    const char32_t next = scanner.Peek();
    if (!in_list && (next == U';' || (depth == 0 && IsOneOf(next, U",)")))) {
      break;
    }
    if (AtComment(scanner)) {
      scanner.SkipRestOfLine();
    } else if (in_list && depth == 0 && next == U'}') {
      in_list = false;
      scanner.Skip();
    } else {
      depth += IsOneOf(next, U"({") ? 1 : 0;
      depth -= IsOneOf(next, U")}") ? 1 : 0;
      TakeUnit(scanner, argument);
    }
  }
  TrimEnd(argument);
  return argument;
}

}  // namespace

std::string PeekMacroName(const Scanner& scanner, char marker) {
  if (scanner.Peek() != static_cast<char32_t>(marker) || !IsVariableCharacter(scanner.Peek(1))) {
    return {};
  }
  std::string name(1, marker);
  while (name.size() < kLongestName && IsVariableCharacter(scanner.Peek(name.size()))) {
    name += static_cast<char>(scanner.Peek(name.size()));
  }
  return name;
}

Macro ReadMacro(Scanner& scanner, char marker, const Location& keyword) {
  Macro macro{.where = keyword};
  Parameters parameters;
  try {
    macro.name = TakeName(scanner, marker, "a macro");
    parameters = ReadParameters(scanner, marker);
    Expect(scanner, "BEGIN", marker);
  } catch (const Error&) {
    // Read as statements, the body would only give further errors.
    ReadBody(scanner, marker, {});
    throw;
  }
  std::optional<std::vector<Macro::Piece>> body = ReadBody(scanner, marker, parameters);
  if (!body) {
    throw Error(ErrorCode::kInvalidInput, fmt::format("macro {} is never closed", macro.name),
                "end it with END; on a line of its own", keyword);
  }
  macro.parameter_count = parameters.size();
  macro.body = std::move(*body);
  return macro;
}

std::vector<MacroArgument> ReadMacroArguments(Scanner& scanner) {
  std::vector<MacroArgument> arguments;
  if (scanner.PeekPastBlanks(0) != U'(') {
    return arguments;
  }
  SkipSpacing(scanner);
  const Location bracket = scanner.Where();
  do {
    scanner.Skip();
    arguments.push_back(ReadArgument(scanner));
  } while (scanner.At(","));
  if (!scanner.At(")")) {
    throw Error(ErrorCode::kInvalidInput, "the ( of this macro call is never closed",
                "add the missing ) or }", bracket);
  }
  scanner.Skip();
  if (arguments.size() == 1 && arguments.front().empty()) {
    arguments.clear();
  }
  return arguments;
}

}  // namespace trailgate
