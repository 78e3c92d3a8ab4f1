#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "syntax/scanner.h"
#include "syntax/token.h"
#include "syntax/variables.h"
#include "syntax/word_context.h"

namespace trailgate {

// The most that one parameter file, or one command, may hold.
inline constexpr std::size_t kMaxTextBytes = std::size_t{8} << 20U;

// Cuts a parameter file or a command into tokens. It drops comments, joins lines that end in &,
// and replaces variables. It never reads ahead, so a change to `variables` counts from the next
// token on. After an Error it has moved past the cause.
class Lexer {
 public:
  Lexer(std::string_view text, Location start, const Variables& variables);

  [[nodiscard]] Token Next();

  // The text that has been read so far, with its secrets masked.
  [[nodiscard]] const std::string& Listing() const { return listing_; }

 private:
  // Returns whether there was anything to skip.
  bool SkipToToken();
  [[nodiscard]] bool AtComment(bool starts_word) const;
  [[nodiscard]] bool AtContinuation() const;
  [[nodiscard]] bool AtRawWord(bool joined) const;
  [[nodiscard]] bool AtEndOfRawWord(bool is_url) const;

  void InsertVariable();
  [[nodiscard]] std::string ReadValueOfVariable();
  void ReadOrdinaryToken(Token& token);
  void ReadWord(Token& token);
  void ReadRawWord(Token& token);
  void ReadQuoted(Token& token);

  Scanner scanner_;
  const Variables& variables_;
  WordContext context_;
  bool at_line_start_ = true;
  std::string listing_;
};

}  // namespace trailgate
