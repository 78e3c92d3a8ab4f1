#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/token.h"

namespace trailgate {

// Walks the tokens of one statement. Its errors never repeat a secret token.
class Cursor {
 public:
  Cursor(std::vector<Token> tokens, Location end);

  // Past the last token there is always one of kind kEndOfText.
  [[nodiscard]] const Token& Peek(std::size_t ahead = 0) const;
  const Token& Take();
  bool AcceptSymbol(char symbol);
  void ExpectSymbol(char symbol, std::string remedy);

  // Commas between options are optional, so each of the following first passes over any.

  void SkipCommas();
  [[nodiscard]] bool AtEnd();
  bool Accept(std::string_view keyword);
  void Expect(std::string_view keyword, std::string remedy);
  void ExpectEnd();

  // A word or quoted text, taken as it stands. `what` is for the error, such as "a path".
  const Token& TakeValue(std::string_view what);

  // Quoted text, or all the tokens up to a blank, a comma or a bracket as one word: 127.0.0.1.
  Token TakeJoined(std::string_view what);

  std::uint64_t TakeNumber(std::string_view what, std::uint64_t least, std::uint64_t most);

  // Both are about the next token.
  [[nodiscard]] Error Unexpected(std::string_view expected, std::string remedy) const;
  [[nodiscard]] Error UnknownOption(std::span<const std::string_view> options) const;

 private:
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
};

}  // namespace trailgate
