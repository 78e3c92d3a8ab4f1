#include "syntax/lexer.h"

#include <utility>

#include "syntax/characters.h"
#include "syntax/predicate_text.h"
#include "syntax/secrets.h"
#include "syntax/utf8.h"

namespace trailgate {
namespace {

Error UnclosedQuote(bool is_sql, const Location& where) {
  if (is_sql) {
    return {ErrorCode::kInvalidInput, "this quote is never closed",
            "add the closing quote, and double each such quote inside the SQL", where};
  }
  return {ErrorCode::kInvalidInput, "this quote is not closed on its line",
          "add the closing quote, or end the line with & to continue the text", where};
}

}  // namespace

Lexer::Lexer(std::string_view text, Location start, const Variables& variables, Macros* macros)
    : scanner_(text, std::move(start)), variables_(variables), macros_(macros) {}

Token Lexer::Next() {
  if (std::optional<Token> again = std::exchange(put_back_, std::nullopt)) {
    return std::move(*again);
  }
  if (macros_ != nullptr && macros_->Exhausted()) {
    Abandon();
  }
  Token token;
  token.joined = !SkipToToken() && !at_line_start_;
  token.where = scanner_.Where();
  token.starts_line = at_line_start_;
  token.secret = context_.Secret();

  const bool raw = AtRawWord(token.joined);
  if (raw) {
    token.kind = TokenKind::kWord;
    ReadRawWord(token);
  } else {
    ReadOrdinaryToken(token);
  }

  const std::string echo = scanner_.TakeEcho();
  if (context_.Masks(token) && !echo.empty()) {
    listing_ += kMask;
  } else {
    listing_ += token.secret || IsQuoted(token) ? MaskSecrets(echo) : echo;
  }
  at_line_start_ = token.kind == TokenKind::kEndOfLine;
  context_.Pass(token, raw);
  return token;
}

void Lexer::PutBack(Token token) {
  context_ = {};
  context_.Pass(token, false);
  put_back_ = std::move(token);
}

bool Lexer::AcceptMacroDefinition(const Token& token) {
  if (macros_ == nullptr || !IsKeyword(token, "MACRO")) {
    return false;
  }
  listing_ += macros_->Define(scanner_, token.where);
  return true;
}

std::string Lexer::TakeListing() {
  return std::exchange(listing_, {});
}

bool Lexer::SkipToToken() {
  bool skipped = false;
  bool continued = false;
  while (true) {
    const bool starts_word = skipped || at_line_start_ || context_.AfterSeparator();
    if (context_.Expected() == RawWord::kNone && AtVariable(scanner_, starts_word)) {
      InsertVariable();
      listing_ += scanner_.TakeEcho();
      continue;
    }
    if (AtMacroCall()) {
      listing_ += macros_->Expand(scanner_);
      continue;
    }
    if (AtContinuation()) {
      continued = true;
      scanner_.Skip();
    } else if (IsBlank(scanner_.Peek()) || (scanner_.At("\n") && std::exchange(continued, false))) {
      scanner_.Skip();
    } else if (AtComment(starts_word)) {
      scanner_.SkipRestOfLine();
    } else {
      return skipped;
    }
    listing_ += MaskSecrets(scanner_.TakeEcho());
    skipped = true;
  }
}

bool Lexer::AtComment(bool starts_word) const {
  if (context_.Expected() == RawWord::kPassword) {
    return scanner_.At("--") && IsBlankOrLineEnd(scanner_.Peek(2));
  }
  if (scanner_.At("--") || IsDash(scanner_.Peek())) {
    return true;
  }
  constexpr std::string_view kKeyword = "COMMENT";
  if (!starts_word || !scanner_.At(kKeyword) || IsWordCharacter(scanner_.Peek(kKeyword.size())) ||
      context_.AfterDot() || context_.Expected() != RawWord::kNone) {
    return false;
  }
  // Taking a table or column of that name for the keyword would silently drop its line.
  const bool used_as_name = IsOneOf(scanner_.PeekPastBlanks(kKeyword.size()), U"=,).;*?");
  return !used_as_name || (at_line_start_ && !context_.InBrackets());
}

// A password or a path may begin with the marker, so there only a macro that exists is meant.
bool Lexer::AtMacroCall() const {
  const bool may_be_text = context_.Secret() || context_.Expected() != RawWord::kNone;
  return macros_ != nullptr && macros_->AtCall(scanner_, may_be_text);
}

bool Lexer::AtContinuation() const {
  return scanner_.At("&") &&
         (context_.Expected() != RawWord::kPassword || IsBlankOrLineEnd(scanner_.Peek(1)));
}

bool Lexer::AtRawWord(bool joined) const {
  const RawWord expected = context_.Expected();
  if (expected == RawWord::kNone || IsQuote(scanner_.Peek()) || AtEndOfRawWord(false)) {
    return false;
  }
  if (expected == RawWord::kPath && scanner_.At("(")) {
    return false;
  }
  return !joined || context_.AfterSeparator();
}

bool Lexer::AtEndOfRawWord(bool is_url) const {
  const bool last = IsBlankOrLineEnd(scanner_.Peek(1));
  switch (scanner_.Peek()) {
    case U',':
      if (context_.Expected() == RawWord::kSetting) {
        return false;
      }
      // A URL may list several hosts.
      return !is_url || last || scanner_.At("USERID", 1) || scanner_.At("PASSWORD", 1);
    case U';':
      return last || scanner_.At("--", 1);
    case U'&':
      return last && context_.Expected() != RawWord::kPassword;
    case U')':
      return context_.Expected() == RawWord::kSetting;
    default:
      return IsBlankOrLineEnd(scanner_.Peek());
  }
}

std::string Lexer::ReadValueOfVariable() {
  const RawWord expected = context_.Expected();
  const bool may_be_password = expected == RawWord::kPassword || expected == RawWord::kSetting ||
                               (expected == RawWord::kNone && context_.Secret());
  const Location where = scanner_.Where();
  std::string value = ReadVariable(scanner_, variables_, may_be_password);
  if (macros_ != nullptr) {
    macros_->CountText(value.size(), where);
  }
  return value;
}

// The value is cut into tokens like any other text, so that it can be a pattern or a list.
void Lexer::InsertVariable() {
  const Location where = scanner_.Where();
  scanner_.InsertValue(ReadValueOfVariable(), where);
}

void Lexer::ReadOrdinaryToken(Token& token) {
  const char32_t first = scanner_.Peek();
  if (IsLineEnd(first)) {
    token.kind = first == U'\n' ? TokenKind::kEndOfLine : TokenKind::kEndOfText;
    scanner_.Skip();
  } else if (IsQuote(first)) {
    ReadQuoted(token);
  } else if (IsWordCharacter(first)) {
    ReadWord(token);
  } else if (first > U' ' && first <= U'~') {
    token.kind = TokenKind::kSymbol;
    scanner_.TakeInto(token.text);
  } else {
    scanner_.Skip();
    throw Error(ErrorCode::kInvalidInput, "there is an invisible control character here",
                "remove it", token.where);
  }
}

void Lexer::ReadWord(Token& token) {
  token.kind = TokenKind::kWord;
  while (IsWordCharacter(scanner_.Peek())) {
    if (AtVariable(scanner_, false)) {
      InsertVariable();
    } else {
      scanner_.TakeInto(token.text);
    }
  }
  // A URL where none is expected is a mistake, but its password must still stay hidden.
  if (scanner_.At("://")) {
    token.secret = true;
    ReadRawWord(token);
  }
}

void Lexer::ReadRawWord(Token& token) {
  bool is_url = false;
  while (!AtEndOfRawWord(is_url)) {
    if (AtVariable(scanner_, token.text.empty())) {
      token.text += ReadValueOfVariable();
    } else {
      // A trail's URL has no more hosts after the slash before its topic.
      const bool is_past_hosts = context_.Expected() == RawWord::kPath && scanner_.Peek() == U'/' &&
                                 !token.text.ends_with(':') && !token.text.ends_with(":/");
      is_url = (is_url && !is_past_hosts) || scanner_.At("://");
      scanner_.TakeInto(token.text);
    }
  }
}

bool Lexer::EndsAtQuote(Token& token, bool is_doubled) {
  const char quote = token.kind == TokenKind::kSingleQuoted ? '\'' : '"';
  if (!context_.PredicateFollows()) {
    if (!is_doubled) {
      return true;
    }
    scanner_.Skip();
  } else if (QuoteEndsPredicate(token.text, quote, scanner_.Peek(), scanner_.PeekPastBlanks(0))) {
    token.text = PredicateSql(token.text, quote, token.where);
    return true;
  }
  token.text += quote;
  return false;
}

void Lexer::ReadQuoted(Token& token) {
  const bool single = IsSingleQuote(scanner_.Peek());
  const char32_t straight = single ? U'\'' : U'"';
  // Between straight quotes, a curly one is ordinary text.
  const bool curly = scanner_.Peek() != straight;
  const auto closes = [&](char32_t next) {
    return next == straight || (curly && IsQuote(next) && IsSingleQuote(next) == single);
  };
  token.kind = single ? TokenKind::kSingleQuoted : TokenKind::kDoubleQuoted;
  scanner_.Skip();
  const bool is_sql = context_.SqlFollows();
  while (is_sql ? scanner_.Peek() != kNoCharacter : !IsLineEnd(scanner_.Peek())) {
    if (closes(scanner_.Peek())) {
      scanner_.Skip();
      if (EndsAtQuote(token, closes(scanner_.Peek()))) {
        return;
      }
    } else if (scanner_.At("&") && scanner_.PeekPastBlanks(1) == U'\n') {
      scanner_.SkipRestOfLine();
      // SQL keeps its line ends, which part words and end comments.
      scanner_.Skip(is_sql ? 0 : 1);
    } else if (!single && AtVariable(scanner_, false)) {
      token.text += ReadValueOfVariable();
    } else {
      scanner_.TakeInto(token.text);
    }
  }
  throw UnclosedQuote(is_sql, token.where);
}

}  // namespace trailgate
