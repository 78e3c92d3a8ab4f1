#include "syntax/token.h"

#include "base/text.h"
#include "syntax/utf8.h"

namespace trailgate {
namespace {

constexpr std::size_t kMostCharactersShown = 64;

std::string Shortened(std::string_view text) {
  std::string shown;
  for (std::size_t count = 0; !text.empty(); ++count) {
    if (count == kMostCharactersShown) {
      return shown + "...";
    }
    AppendCharacter(TakeCharacter(text), shown);
  }
  return shown;
}

}  // namespace

bool IsKeyword(const Token& token, std::string_view keyword) {
  return token.kind == TokenKind::kWord && EqualsIgnoreCase(token.text, keyword);
}

bool IsSymbol(const Token& token, char symbol) {
  return token.kind == TokenKind::kSymbol && token.text.front() == symbol;
}

bool IsQuoted(const Token& token) {
  return token.kind == TokenKind::kSingleQuoted || token.kind == TokenKind::kDoubleQuoted;
}

std::string Describe(const Token& token) {
  if (token.kind == TokenKind::kEndOfLine || token.kind == TokenKind::kEndOfText) {
    return "the end of the line";
  }
  if (token.secret) {
    return "(text that may be secret)";
  }
  return IsQuoted(token) ? "quoted text" : Quoted(Shortened(token.text), '"');
}

}  // namespace trailgate
