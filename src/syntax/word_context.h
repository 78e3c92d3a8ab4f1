#pragma once

#include <cstdint>
#include <vector>

#include "syntax/token.h"

namespace trailgate {

// A raw word runs to the next blank, and --, & and quotes mean nothing inside it.
enum class RawWord : std::uint8_t { kNone, kPath, kLogin, kUser, kPassword, kSetting };

// What the tokens so far say about the next one. Keeping this in the lexer, and not in the
// parsers, lets a whole statement be cut into tokens before anyone knows what it means.
class WordContext {
 public:
  // `raw` says that the token was read as a raw word.
  void Pass(const Token& token, bool raw);

  [[nodiscard]] RawWord Expected() const { return expected_; }

  // A mistyped login or SETENV can leave a password anywhere in the rest of its line.
  [[nodiscard]] bool Secret() const { return secret_ || InKey(); }

  // Whether a listing shows a mask in place of the token that has just been read.
  [[nodiscard]] bool Masks(const Token& token) const;

  // Quoted text here is SQL, which may run over several lines.
  [[nodiscard]] bool SqlFollows() const { return sql_follows_; }

  // It is that of SQLPREDICATE.
  [[nodiscard]] bool PredicateFollows() const { return predicate_follows_; }

  [[nodiscard]] bool AfterDot() const { return after_dot_; }
  [[nodiscard]] bool AfterSeparator() const { return after_separator_; }
  [[nodiscard]] bool InBrackets() const { return depth_ > 0; }

 private:
  [[nodiscard]] bool InKey() const { return key_depth_ > 0; }
  void PassSymbol(char symbol);
  void PassKeyword(const Token& word);

  RawWord expected_ = RawWord::kNone;
  int depth_ = 0;
  // The depths of the open @HMAC_SHA256 calls, and of the one whose key is being read, if any.
  std::vector<int> keyed_calls_;
  int key_depth_ = 0;
  bool secret_ = false;
  bool after_password_ = false;
  bool in_setenv_ = false;
  bool sql_follows_ = false;
  bool predicate_follows_ = false;
  bool after_dot_ = false;
  bool after_separator_ = false;
  // The next word names a table or a group, even if it is spelt like a keyword.
  bool name_follows_ = false;
};

}  // namespace trailgate
