#include "expr/text_cursor.h"

#include <utility>
#include <vector>

#include "syntax/lexer.h"

namespace trailgate {

Cursor TextCursor(std::string_view text, Location start) {
  // Behind a bracket, the lexer takes no word for a keyword such as PASSWORD or INCLUDE.
  --start.column;
  const std::string bracketed = "(" + std::string(text);
  const Variables variables;
  Lexer lexer(bracketed, std::move(start), variables);
  static_cast<void>(lexer.Next());
  std::vector<Token> tokens;
  Token token = lexer.Next();
  for (; token.kind != TokenKind::kEndOfText; token = lexer.Next()) {
    if (token.kind != TokenKind::kEndOfLine) {
      tokens.push_back(std::move(token));
    }
  }
  return {std::move(tokens), token.where};
}

}  // namespace trailgate
