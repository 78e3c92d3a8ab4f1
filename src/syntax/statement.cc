#include "syntax/statement.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "base/text.h"

namespace trailgate {
namespace {

constexpr std::size_t kMaxTokens = 200'000;
constexpr std::size_t kMostErrorsPassedOver = 20;

bool NeedsSemicolon(const Token& first) {
  return IsKeyword(first, "TABLE") || IsKeyword(first, "MAP") || IsKeyword(first, "SEQUENCE");
}

// Their options are often put on the next line with no &. An unknown option of theirs is an error,
// so a misspelt parameter is never taken for one.
bool ContinuesAfterComma(const Token& first) {
  constexpr auto kKeywords = std::to_array<std::string_view>(
      {"ACCESSRULE", "AUTORESTART", "DISCARDFILE", "PURGEOLDEXTRACTS", "REPERROR", "RMTHOST"});
  return std::ranges::any_of(kKeywords,
                             [&](std::string_view keyword) { return IsKeyword(first, keyword); });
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

// Collects the tokens of one statement. It reads on past a mistake, to find the statement's end.
class Collector {
 public:
  Collector(Lexer& lexer, Token first, bool needs_semicolon, StartsStatement starts_statement)
      : lexer_(lexer), needs_semicolon_(needs_semicolon), starts_statement_(starts_statement) {
    Add(std::move(first));
  }

  Cursor Collect() {
    Token token = Next();
    for (; !Ends(token); token = Next()) {
      if (token.kind != TokenKind::kEndOfLine) {
        Add(std::move(token));
      }
    }
    if (BeginsAnother(token)) {
      lexer_.PutBack(token);
    }
    if (!errors_.empty()) {
      throw Error(errors_.front());
    }
    CheckBrackets(tokens_);
    if (needs_semicolon_ && !IsSymbol(token, ';')) {
      throw MissingSemicolon(tokens_.front());
    }
    return {std::move(tokens_), token.where};
  }

 private:
  Token Next() {
    while (errors_.size() < kMostErrorsPassedOver) {
      try {
        return lexer_.Next();
      } catch (const Error& error) {
        errors_.push_back(error);
      }
    }
    return {};
  }

  void Add(Token token) {
    depth_ += IsSymbol(token, '(') ? 1 : 0;
    depth_ -= IsSymbol(token, ')') ? 1 : 0;
    has_actions_ = has_actions_ || IsKeyword(token, "EVENTACTIONS");
    tokens_.push_back(std::move(token));
    if (tokens_.size() > kMaxTokens) {
      lexer_.Abandon();
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("this statement has more than {} words and signs", kMaxTokens),
                  "check that it ends where it should", tokens_.front().where);
    }
  }

  [[nodiscard]] bool Ends(const Token& token) const {
    if (token.kind == TokenKind::kEndOfLine) {
      const bool is_open =
          depth_ > 0 || (IsSymbol(tokens_.back(), ',') && ContinuesAfterComma(tokens_.front()));
      return !needs_semicolon_ && (!is_open || starts_statement_ == nullptr);
    }
    return token.kind == TokenKind::kEndOfText || IsSymbol(token, ';') || BeginsAnother(token);
  }

  [[nodiscard]] bool BeginsAnother(const Token& token) const {
    if (!token.starts_line || starts_statement_ == nullptr || !starts_statement_(token)) {
      return false;
    }
    // Some of a DDL clause's actions are named like parameters.
    if (!needs_semicolon_) {
      return depth_ <= 0 || !has_actions_;
    }
    // Tables and columns may be named like parameters. An unclosed quote hides brackets, though.
    const bool name_is_due =
        tokens_.size() == 1 || IsKeyword(tokens_.back(), "TARGET") || IsSymbol(tokens_.back(), '.');
    return !errors_.empty() || (depth_ <= 0 && !name_is_due);
  }

  Lexer& lexer_;
  bool needs_semicolon_;
  StartsStatement starts_statement_;
  std::vector<Token> tokens_;
  std::vector<Error> errors_;
  int depth_ = 0;
  bool has_actions_ = false;
};

}  // namespace

std::optional<Cursor> ReadStatement(Lexer& lexer, Language language,
                                    StartsStatement starts_statement) {
  Token first = lexer.Next();
  while (first.kind == TokenKind::kEndOfLine || IsSymbol(first, ';') ||
         lexer.AcceptMacroDefinition(first)) {
    first = lexer.Next();
  }
  if (first.kind == TokenKind::kEndOfText) {
    return std::nullopt;
  }
  const bool needs_semicolon = language == Language::kParameters && NeedsSemicolon(first);
  return Collector(lexer, std::move(first), needs_semicolon, starts_statement).Collect();
}

Error MissingSemicolon(const Token& keyword) {
  return {ErrorCode::kInvalidInput,
          fmt::format("this {} statement does not end with a semicolon", UpperCase(keyword.text)),
          "put ; after its last name or option", keyword.where};
}

}  // namespace trailgate
