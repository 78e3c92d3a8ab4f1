#include "syntax/cursor.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/spelling.h"

namespace trailgate {

Cursor::Cursor(std::vector<Token> tokens, Location end) : tokens_(std::move(tokens)) {
  tokens_.push_back({.kind = TokenKind::kEndOfText, .where = std::move(end)});
}

const Token& Cursor::Peek(std::size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

const Token& Cursor::Take() {
  const Token& token = Peek();
  ++next_;
  return token;
}

bool Cursor::AcceptSymbol(char symbol) {
  if (!IsSymbol(Peek(), symbol)) {
    return false;
  }
  Take();
  return true;
}

void Cursor::ExpectSymbol(char symbol, std::string remedy) {
  if (!AcceptSymbol(symbol)) {
    throw Unexpected(fmt::format("\"{}\"", symbol), std::move(remedy));
  }
}

void Cursor::SkipCommas() {
  while (IsSymbol(Peek(), ',')) {
    Take();
  }
}

bool Cursor::AtEnd() {
  SkipCommas();
  return Peek().kind == TokenKind::kEndOfText;
}

bool Cursor::Accept(std::string_view keyword) {
  SkipCommas();
  if (!IsKeyword(Peek(), keyword)) {
    return false;
  }
  Take();
  return true;
}

void Cursor::Expect(std::string_view keyword, std::string remedy) {
  if (!Accept(keyword)) {
    throw Unexpected(keyword, std::move(remedy));
  }
}

void Cursor::ExpectEnd() {
  if (!AtEnd()) {
    throw Unexpected("the end of the line", "remove it, or move it to a line of its own");
  }
}

const Token& Cursor::TakeValue(std::string_view what) {
  SkipCommas();
  if (Peek().kind != TokenKind::kWord && !IsQuoted(Peek())) {
    throw Unexpected(what, fmt::format("write {} here, after a blank", what));
  }
  if (Peek().text.empty()) {
    throw Error(ErrorCode::kInvalidInput, fmt::format("expected {}, but found empty text", what),
                fmt::format("write {} here", what), Peek().where);
  }
  return Take();
}

Token Cursor::TakeJoined(std::string_view what) {
  const auto is_piece = [](const Token& token) {
    return token.kind == TokenKind::kWord ||
           (token.kind == TokenKind::kSymbol && token.text.find_first_of(",()") != 0);
  };
  SkipCommas();
  if (!is_piece(Peek())) {
    return TakeValue(what);
  }
  Token word = Take();
  word.kind = TokenKind::kWord;
  while (Peek().joined && is_piece(Peek())) {
    word.secret = word.secret || Peek().secret;
    word.text += Take().text;
  }
  return word;
}

std::uint64_t Cursor::TakeNumber(std::string_view what, std::uint64_t least, std::uint64_t most) {
  SkipCommas();
  const std::string& digits = Peek().text;
  const char* const end = digits.data() + digits.size();
  std::uint64_t number = 0;
  const auto [stop, failure] = std::from_chars(digits.data(), end, number);
  if (failure != std::errc() || stop != end || number < least || number > most) {
    throw Unexpected(what, fmt::format("write a whole number from {} to {}", least, most));
  }
  Take();
  return number;
}

Error Cursor::Unexpected(std::string_view expected, std::string remedy) const {
  return {ErrorCode::kInvalidInput,
          fmt::format("expected {}, but found {}", expected, Describe(Peek())), std::move(remedy),
          Peek().where};
}

Error Cursor::UnknownOption(std::span<const std::string_view> options) const {
  const std::optional<std::string> nearest = NearestSpelling(Peek().text, options);
  return {ErrorCode::kInvalidInput, fmt::format("unknown option {}", Describe(Peek())),
          SpellingRemedy(
              nearest, fmt::format("remove it; the options here are {}", fmt::join(options, ", "))),
          Peek().where};
}

}  // namespace trailgate
