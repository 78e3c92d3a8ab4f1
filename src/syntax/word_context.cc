#include "syntax/word_context.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "base/text.h"
#include "syntax/secrets.h"

namespace trailgate {
namespace {

constexpr auto kBeforeLogin =
    std::to_array<std::string_view>({"SOURCEDB", "TARGETDB", "USERIDALIAS"});
constexpr auto kBeforePath = std::to_array<std::string_view>(
    {"CUSEREXIT", "DEFSFILE", "DISCARDFILE", "EXTFILE", "EXTTRAIL", "EXTTRAILSOURCE", "INCLUDE",
     "OBEY", "PARAMS", "PURGEOLDEXTRACTS", "RMTFILE", "RMTTRAIL", "SOURCEDEFS", "TARGETDEFS"});
constexpr auto kBeforeName =
    std::to_array<std::string_view>({"EXTRACT", "MAP", "REPLICAT", "TABLE", "TARGET", "TRANDATA"});

bool IsAmong(std::string_view word, std::span<const std::string_view> keywords) {
  return std::ranges::find(keywords, word) != keywords.end();
}

// SQL whose closing quote was forgotten runs on to the next quote, which may open a password.
bool EndsBeforeSecret(const Token& sql) {
  const std::string last_line = sql.text.substr(sql.text.rfind('\n') + 1) + "...";
  return IsQuoted(sql) && sql.text.find('\n') != std::string::npos &&
         MaskSecrets(last_line) != last_line;
}

}  // namespace

void WordContext::Pass(const Token& token, bool raw) {
  const bool is_name = std::exchange(name_follows_, false) || after_dot_;
  after_dot_ = IsSymbol(token, '.');
  after_password_ = after_password_ || (sql_follows_ && EndsBeforeSecret(token));
  if (token.kind != TokenKind::kEndOfLine) {
    predicate_follows_ = !is_name && !InBrackets() && IsKeyword(token, "SQLPREDICATE");
    sql_follows_ =
        predicate_follows_ || (!is_name && IsKeyword(token, InBrackets() ? "QUERY" : "SQLEXEC"));
  }
  after_separator_ = IsSymbol(token, '(') || IsSymbol(token, ',') || IsSymbol(token, '=');
  secret_ = secret_ || (token.secret && !InKey());
  if (!IsSymbol(token, ',')) {
    expected_ = RawWord::kNone;
  }
  if (token.kind == TokenKind::kEndOfLine) {
    secret_ = after_password_ = in_setenv_ = false;
  } else if (token.kind == TokenKind::kSymbol) {
    PassSymbol(token.text.front());
  } else if (IsKeyword(token, "HMAC_SHA256")) {
    keyed_calls_.push_back(depth_ + 1);
  } else if (token.kind == TokenKind::kWord && !raw && !is_name && !InBrackets()) {
    PassKeyword(token);
  }
}

void WordContext::PassSymbol(char symbol) {
  const bool in_keyed_call = !keyed_calls_.empty() && keyed_calls_.back() == depth_;
  if (symbol == '(') {
    ++depth_;
  } else if (symbol == ')' && InBrackets()) {
    if (in_keyed_call) {
      keyed_calls_.pop_back();
    }
    key_depth_ = key_depth_ == depth_ ? 0 : key_depth_;
    --depth_;
  } else if (symbol == ',' && in_keyed_call && !InKey()) {
    key_depth_ = depth_;
  } else if (symbol == ';') {
    depth_ = key_depth_ = 0;
    keyed_calls_.clear();
  } else if (symbol == '=' && in_setenv_) {
    expected_ = RawWord::kSetting;
  }
}

void WordContext::PassKeyword(const Token& word) {
  const std::string keyword = UpperCase(word.text);
  if (keyword.ends_with("PASSWORD") && keyword != "NOPASSWORD") {
    expected_ = RawWord::kPassword;
    secret_ = after_password_ = true;
  } else if (IsAmong(keyword, kBeforeLogin)) {
    expected_ = RawWord::kLogin;
    secret_ = true;
  } else if (keyword == "USERID" || keyword == "FETCHUSERID" || (secret_ && keyword == "USER")) {
    expected_ = RawWord::kUser;
    secret_ = true;
  } else if (IsAmong(keyword, kBeforePath)) {
    expected_ = RawWord::kPath;
  } else if (keyword == "SETENV") {
    secret_ = in_setenv_ = true;
  } else if (keyword == "DBLOGIN" || keyword == "CREDENTIALSTORE" ||
             (word.starts_line && keyword == "ENCRYPT")) {
    secret_ = true;
  } else {
    name_follows_ = IsAmong(keyword, kBeforeName);
  }
}

bool WordContext::Masks(const Token& token) const {
  if (expected_ == RawWord::kUser && UserHoldsPassword(token.text)) {
    return true;
  }
  if (IsQuoted(token)) {
    return after_password_ || in_setenv_ || InKey();
  }
  return token.kind == TokenKind::kWord &&
         (after_password_ || InKey() || expected_ == RawWord::kSetting);
}

}  // namespace trailgate
