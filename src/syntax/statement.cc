#include "syntax/statement.h"

#include <fmt/core.h>

#include <utility>
#include <vector>

#include "base/text.h"

namespace trailgate {
namespace {

constexpr std::size_t kMaxTokens = 200'000;

bool NeedsSemicolon(const Token& first) {
  return IsKeyword(first, "TABLE") || IsKeyword(first, "MAP") || IsKeyword(first, "SEQUENCE");
}

void CheckBrackets(const std::vector<Token>& tokens) {
  std::vector<const Token*> open;
  for (const Token& token : tokens) {
    if (IsSymbol(token, '(')) {
      open.push_back(&token);
    } else if (IsSymbol(token, ')')) {
      if (open.empty()) {
        throw Error(ErrorCode::kInvalidInput, "this ) closes no bracket",
                    "remove it, or add the missing (", token.where);
      }
      open.pop_back();
    }
  }
  if (!open.empty()) {
    throw Error(ErrorCode::kInvalidInput, "this ( is never closed", "add the missing )",
                open.back()->where);
  }
}

}  // namespace

std::optional<Cursor> ReadStatement(Lexer& lexer, Language language) {
  Token token = lexer.Next();
  while (token.kind == TokenKind::kEndOfLine || IsSymbol(token, ';')) {
    token = lexer.Next();
  }
  if (token.kind == TokenKind::kEndOfText) {
    return std::nullopt;
  }

  const bool spans_lines = language == Language::kParameters && NeedsSemicolon(token);
  std::vector<Token> tokens;
  for (; !IsSymbol(token, ';') && token.kind != TokenKind::kEndOfText; token = lexer.Next()) {
    if (token.kind != TokenKind::kEndOfLine) {
      tokens.push_back(std::move(token));
    } else if (!spans_lines) {
      break;
    }
    if (tokens.size() > kMaxTokens) {
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("this statement has more than {} words and signs", kMaxTokens),
                  "check that it ends where it should", tokens.front().where);
    }
  }
  CheckBrackets(tokens);
  if (spans_lines && token.kind == TokenKind::kEndOfText) {
    throw MissingSemicolon(tokens.front());
  }
  return Cursor(std::move(tokens), token.where);
}

Error MissingSemicolon(const Token& keyword) {
  return {ErrorCode::kInvalidInput,
          fmt::format("this {} statement does not end with a semicolon", UpperCase(keyword.text)),
          "put ; after its last name or option", keyword.where};
}

}  // namespace trailgate
