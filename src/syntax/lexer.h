#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "syntax/macros.h"
#include "syntax/scanner.h"
#include "syntax/token.h"
#include "syntax/variables.h"
#include "syntax/word_context.h"

namespace trailgate {

// The most that one parameter file, or one command, may hold.
inline constexpr std::size_t kMaxTextBytes = std::size_t{8} << 20U;

// Cuts a parameter file or a command into tokens. It drops comments, joins lines that end in &,
// and replaces variables and macro calls. It never reads ahead, so a change to `variables` counts
// from the next token on. After an Error it has moved past the cause.
class Lexer {
 public:
  // Without `macros`, as in a command, # is just a character.
  Lexer(std::string_view text, Location start, const Variables& variables,
        Macros* macros = nullptr);

  [[nodiscard]] Token Next();

  // Has the token that was just read begin a new statement, whatever was open before it.
  void PutBack(Token token);

  // If the token that was just read is the word MACRO, reads the definition and returns true.
  bool AcceptMacroDefinition(const Token& token);

  // Gives up the rest of the text.
  void Abandon() { scanner_.DropAll(); }

  // The text that has been read since the last call, with its secrets masked.
  [[nodiscard]] std::string TakeListing();

 private:
  // Returns whether there was anything to skip.
  bool SkipToToken();
  [[nodiscard]] bool AtComment(bool starts_word) const;
  [[nodiscard]] bool AtMacroCall() const;
  [[nodiscard]] bool AtContinuation() const;
  [[nodiscard]] bool AtRawWord(bool joined) const;
  [[nodiscard]] bool AtEndOfRawWord(bool is_url) const;

  void InsertVariable();
  [[nodiscard]] std::string ReadValueOfVariable();
  void ReadOrdinaryToken(Token& token);
  void ReadWord(Token& token);
  void ReadRawWord(Token& token);
  void ReadQuoted(Token& token);
  // Just after a quote: returns true, or else adds it to the text.
  [[nodiscard]] bool EndsAtQuote(Token& token, bool is_doubled);

  Scanner scanner_;
  const Variables& variables_;
  Macros* macros_;
  std::optional<Token> put_back_;
  WordContext context_;
  bool at_line_start_ = true;
  std::string listing_;
};

}  // namespace trailgate
