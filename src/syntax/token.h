#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.h"

namespace trailgate {

enum class TokenKind : std::uint8_t {
  kWord,          // a keyword, name or number; or a whole URL, path or password
  kSingleQuoted,  // the text is without its quotes, and escapes are still in it
  kDoubleQuoted,
  kSymbol,  // one character; a parser builds s.t_* and <= from tokens that are joined
  kEndOfLine,
  kEndOfText,
};

struct Token {
  TokenKind kind = TokenKind::kEndOfText;
  std::string text;
  Location where;
  // No blank or comment lies between this token and the one before.
  bool joined = false;
  bool starts_line = false;
  // It may be a password, or part of one, so no message may repeat it.
  bool secret = false;
};

[[nodiscard]] bool IsKeyword(const Token& token, std::string_view keyword);
[[nodiscard]] bool IsSymbol(const Token& token, char symbol);
[[nodiscard]] bool IsQuoted(const Token& token);

// The only way that a token's text should get into a message.
[[nodiscard]] std::string Describe(const Token& token);

}  // namespace trailgate
