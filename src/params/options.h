#pragma once

#include <chrono>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "params/draft.h"
#include "syntax/cursor.h"

// The small parts that the readers of several parameters share.
namespace trailgate {

// Takes one of the keywords, and returns what it stands for.
template <typename Meaning>
std::optional<Meaning> AcceptChoice(
    Cursor& statement, std::initializer_list<std::pair<std::string_view, Meaning>> choices) {
  for (const auto& [keyword, meaning] : choices) {
    if (statement.Accept(keyword)) {
      return meaning;
    }
  }
  return std::nullopt;
}

// The same, where one of them must come.
template <typename Meaning>
Meaning TakeChoice(Cursor& statement,
                   std::initializer_list<std::pair<std::string_view, Meaning>> choices) {
  if (const std::optional<Meaning> meaning = AcceptChoice<Meaning>(statement, choices)) {
    return *meaning;
  }
  std::vector<std::string_view> keywords;
  keywords.reserve(choices.size());
  for (const auto& choice : choices) {
    keywords.push_back(choice.first);
  }
  throw statement.UnknownOption(keywords);
}

// `keywords` are separated by blanks.
bool AcceptOneOf(Cursor& statement, std::string_view keywords);

bool AcceptClosingBracket(Cursor& statement);

// A keyword, unless it is the name in an assignment.
bool AcceptBareKeyword(Cursor& statement, std::string_view keyword);

// Mistakes that leave it readable go into `draft`.
[[nodiscard]] Expression ParseChecked(Cursor& statement, Draft& draft);

// SECONDS, MINUTES and so on, in any of their spellings.
[[nodiscard]] std::chrono::seconds TakeUnitOfTime(Cursor& statement);

// A number, and then its unit.
[[nodiscard]] std::chrono::seconds TakeInterval(Cursor& statement);

// A keyword made of `stem` and a unit, and then a number: WAITMINUTES 2.
[[nodiscard]] std::optional<std::chrono::seconds> AcceptTimeOption(Cursor& statement,
                                                                   std::string_view stem,
                                                                   unsigned least = 0);

// The name of a cipher. Each of them means AES-256-GCM here.
bool AcceptCipher(Cursor& statement);

// What follows KEYNAME or ENCRYPTKEY.
[[nodiscard]] std::string TakeKeyName(Cursor& statement);

// Passes over options unread, up to a keyword of `until` or the end. None may be one of
// `unbuilt_options`, or a parameter that matters.
void SkipOptions(Cursor& statement, std::string_view owner, std::string_view unbuilt_options = {},
                 std::string_view until = {});

}  // namespace trailgate
