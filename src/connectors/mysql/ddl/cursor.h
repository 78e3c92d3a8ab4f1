#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/mysql/binlog/event.h"

// Reads logged DDL. A phrase, and a list of words, has one space between its words.
namespace trailgate::mysql::ddl {

struct Token {
  enum class Kind : std::uint8_t { kEnd, kWord, kName, kString, kNumber, kBits, kSymbol };

  Kind kind = Kind::kEnd;
  // A name or a string has lost its quotes. Bits are 0xAB, 0b1, x'AB' or b'1'.
  std::string text;

  // Whether it is one of these keywords or symbols, in any letter case.
  [[nodiscard]] bool IsOneOf(std::string_view list) const;
  [[nodiscard]] bool IsName() const { return kind == Kind::kWord || kind == Kind::kName; }
};

using Tokens = std::span<const Token>;

// `list` is in lower case.
[[nodiscard]] bool IsAmong(std::string_view word, std::string_view list);

// What follows is not the syntax that was expected.
class Unparsed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Cursor {
 public:
  // Its text is in UTF-8.
  explicit Cursor(const binlog::Query& query);

  // The statement, without any password.
  [[nodiscard]] const std::string& Shown() const { return shown_; }

  [[nodiscard]] const Token& Peek(std::size_t ahead = 0) const;
  [[nodiscard]] bool AtEnd() const { return Peek().kind == Token::Kind::kEnd; }
  [[nodiscard]] bool IsAt(std::string_view phrase) const;
  bool Accept(std::string_view phrase);
  // Returns the word in lower case, or else nothing.
  std::string AcceptOneOf(std::string_view list);
  // Goes past the next such word, or to the end and returns false.
  bool SkipPast(std::string_view word);
  void SkipToEnd() { at_ = tokens_.size(); }

  // All these throw Unparsed if something else is there.
  void Expect(std::string_view phrase);
  std::string ExpectOneOf(std::string_view list);
  const Token& Take();
  std::string TakeName();
  std::string TakeString();
  std::string TakeNumber();
  // An option's name, word or string, after any equals sign.
  std::string TakeSetting();
  // With its parentheses.
  Tokens TakeGroup();
  // (a, b)
  std::vector<std::string> TakeNames();
  [[noreturn]] void Fail() const;

  [[nodiscard]] std::size_t Mark() const { return at_; }
  [[nodiscard]] Tokens Since(std::size_t mark) const;
  void Seek(std::size_t mark) { at_ = mark; }
  // Goes to the comma or parenthesis that ends the item of a list which starts at `mark`.
  void SkipItem(std::size_t mark);

  // No target may follow the statement. Reading goes on, for what else it changes.
  void Refuse(std::string reason);
  [[nodiscard]] const std::string& WhyRefused() const { return why_refused_; }

 private:
  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  std::string shown_;
  std::string why_refused_;
};

}  // namespace trailgate::mysql::ddl
