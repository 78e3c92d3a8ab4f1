#include "connectors/mysql/binlog/words.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace trailgate::mysql::binlog {
namespace {

bool IsQuote(char c) {
  return c == '`' || c == '"' || c == '\'';
}
bool IsBlank(char c) {
  return static_cast<unsigned char>(c) <= ' ';
}

}  // namespace

bool IsInWord(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return byte >= 0x80 || std::isalnum(byte) != 0 || c == '_' || c == '$';
}

Words::Words(const Query& query) : query_(query), rest_(query.text) {
  Skip();
}

bool Words::IsAt(std::initializer_list<std::string_view> wanted) const {
  return std::ranges::any_of(wanted,
                             [&](std::string_view one) { return EqualsIgnoreCase(word_, one); });
}

bool Words::Accept(std::initializer_list<std::string_view> wanted) {
  const bool is_there = IsAt(wanted);
  if (is_there) {
    Skip();
  }
  return is_there;
}

bool Words::SkipPast(std::initializer_list<std::string_view> wanted) {
  while (!AtEnd() && !IsAt(wanted)) {
    Skip();
  }
  return Accept(wanted);
}

std::string Words::Take() {
  const std::string_view word = word_;
  Skip();
  if (word.empty() || !IsQuote(word.front())) {
    return std::string(word);
  }
  std::string name;
  for (std::size_t at = 1; at + 1 < word.size(); ++at) {
    name += word[at];
    at += word[at] == word.front() ? 1 : 0;
  }
  return name;
}

void Words::Skip() {
  SkipGap();
  std::size_t length = std::ranges::find_if_not(rest_, IsInWord) - rest_.begin();
  if (length == 0 && !rest_.empty()) {
    length = IsQuote(rest_.front()) ? QuotedLength() : 1;
  }
  word_ = rest_.substr(0, length);
  rest_.remove_prefix(word_.size());
}

void Words::SkipGap() {
  const auto skip_through = [&](std::string_view end, std::size_t from) {
    const std::size_t found = rest_.find(end, from);
    rest_.remove_prefix(found == std::string_view::npos ? rest_.size() : found + end.size());
  };
  while (!rest_.empty()) {
    if (IsBlank(rest_.front())) {
      rest_.remove_prefix(1);
    } else if (rest_.starts_with("/*!") ||
               (query_.runs_mariadb_comments && rest_.starts_with("/*M!"))) {
      skip_through("!", 0);
      rest_.remove_prefix(std::min(rest_.find_first_not_of("0123456789"), rest_.size()));
    } else if (rest_.starts_with("/*")) {
      skip_through("*/", 2);
    } else if (rest_.starts_with("*/")) {
      rest_.remove_prefix(2);
    } else if (rest_.front() == '#' ||
               (rest_.starts_with("--") && (rest_.size() == 2 || IsBlank(rest_[2])))) {
      skip_through("\n", 0);
    } else {
      return;
    }
  }
}

std::size_t Words::QuotedLength() const {
  const char quote = rest_.front();
  const bool is_string = quote == '\'' || (quote == '"' && !query_.ansi_quotes);
  for (std::size_t at = 1; at < rest_.size(); ++at) {
    const bool is_doubled = rest_[at] == quote && at + 1 < rest_.size() && rest_[at + 1] == quote;
    if (is_doubled || (rest_[at] == '\\' && is_string && query_.backslash_escapes)) {
      ++at;
    } else if (rest_[at] == quote) {
      return at + 1;
    }
  }
  return rest_.size();
}

}  // namespace trailgate::mysql::binlog
