#include "connectors/mysql/ddl/cursor.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "connectors/mysql/ddl/lexer.h"
#include "connectors/mysql/scanning.h"

namespace trailgate::mysql::ddl {
namespace {

int DepthChange(const Token& token) {
  return static_cast<int>(token.IsOneOf("(")) - static_cast<int>(token.IsOneOf(")"));
}

}  // namespace

bool Token::IsOneOf(std::string_view list) const {
  return (kind == Kind::kWord || kind == Kind::kSymbol) && IsAmong(text, list);
}

bool IsAmong(std::string_view word, std::string_view list) {
  while (!list.empty()) {
    if (EqualsIgnoreCase(TakeUntil(list, ' '), word)) {
      return true;
    }
  }
  return false;
}

Cursor::Cursor(const binlog::Query& query) {
  Lexed lexed = Lex(query);
  tokens_ = std::move(lexed.tokens);
  shown_ = std::move(lexed.shown);
  why_refused_ = std::move(lexed.why_refused);
}

const Token& Cursor::Peek(std::size_t ahead) const {
  static const Token end;
  return at_ + ahead < tokens_.size() ? tokens_[at_ + ahead] : end;
}

bool Cursor::IsAt(std::string_view phrase) const {
  for (std::size_t ahead = 0; !phrase.empty(); ++ahead) {
    if (!Peek(ahead).IsOneOf(TakeUntil(phrase, ' '))) {
      return false;
    }
  }
  return true;
}

bool Cursor::Accept(std::string_view phrase) {
  const bool is_there = IsAt(phrase);
  if (is_there) {
    at_ += std::ranges::count(phrase, ' ') + 1;
  }
  return is_there;
}

std::string Cursor::AcceptOneOf(std::string_view list) {
  return Peek().IsOneOf(list) ? LowerCase(Take().text) : "";
}

bool Cursor::SkipPast(std::string_view word) {
  while (!AtEnd() && !IsAt(word)) {
    ++at_;
  }
  return Accept(word);
}

void Cursor::Expect(std::string_view phrase) {
  if (!Accept(phrase)) {
    Fail();
  }
}

std::string Cursor::ExpectOneOf(std::string_view list) {
  if (!Peek().IsOneOf(list)) {
    Fail();
  }
  return AcceptOneOf(list);
}

const Token& Cursor::Take() {
  if (AtEnd()) {
    Fail();
  }
  return tokens_[at_++];
}

std::string Cursor::TakeName() {
  if (!Peek().IsName()) {
    Fail();
  }
  return Take().text;
}

std::string Cursor::TakeString() {
  if (Peek().kind != Token::Kind::kString) {
    Fail();
  }
  return Take().text;
}

std::string Cursor::TakeNumber() {
  if (Peek().kind != Token::Kind::kNumber) {
    Fail();
  }
  return Take().text;
}

std::string Cursor::TakeSetting() {
  Accept("=");
  if (Peek().kind == Token::Kind::kSymbol) {
    Fail();
  }
  return Take().text;
}

Tokens Cursor::TakeGroup() {
  const std::size_t mark = at_;
  Expect("(");
  for (int depth = 1; depth > 0;) {
    depth += DepthChange(Take());
  }
  return Since(mark);
}

std::vector<std::string> Cursor::TakeNames() {
  std::vector<std::string> names;
  Expect("(");
  do {
    names.push_back(TakeName());
  } while (Accept(","));
  Expect(")");
  return names;
}

// A string is not shown, as it may be a secret.
void Cursor::Fail() const {
  if (AtEnd()) {
    throw Unparsed("it ends where Trailgate expects more");
  }
  throw Unparsed(
      Peek().kind == Token::Kind::kString
          ? "it has a string where Trailgate expects none"
          : fmt::format("Trailgate does not know its syntax at \"{:.64}\"", Peek().text));
}

Tokens Cursor::Since(std::size_t mark) const {
  return Tokens(tokens_).subspan(mark, at_ - mark);
}

void Cursor::SkipItem(std::size_t mark) {
  at_ = mark;
  for (int depth = 0; !AtEnd() && (depth > 0 || !Peek().IsOneOf(", )"));) {
    depth += DepthChange(Take());
  }
}

void Cursor::Refuse(std::string reason) {
  if (why_refused_.empty()) {
    why_refused_ = std::move(reason);
  }
}

}  // namespace trailgate::mysql::ddl
