#include "connectors/sql/tokens.h"

#include <algorithm>

#include "base/text.h"

namespace trailgate::sql {
namespace {

constexpr std::size_t kUnclosed = std::string_view::npos;

bool IsDigit(char c) {
  return c >= '0' && c <= '9';
}

bool StartsWord(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
         static_cast<unsigned char>(c) >= 0x80;
}

// Each of these gives the length of what `text` starts with.
template <typename Test>
std::size_t RunLength(std::string_view text, Test belongs) {
  return std::find_if_not(text.begin() + 1, text.end(), belongs) - text.begin();
}

std::size_t QuotedLength(std::string_view text, std::size_t opening, bool has_escapes) {
  const char quote = text[opening];
  for (std::size_t at = opening + 1; at < text.size(); ++at) {
    const bool doubled = text[at] == quote && at + 1 < text.size() && text[at + 1] == quote;
    if (doubled || (has_escapes && text[at] == '\\')) {
      ++at;
    } else if (text[at] == quote) {
      return at + 1;
    }
  }
  return kUnclosed;
}

std::size_t LengthThrough(std::string_view text, std::string_view closing, std::size_t from) {
  const std::size_t found = text.find(closing, from);
  return found == std::string_view::npos ? kUnclosed : found + closing.size();
}

std::size_t BlockCommentLength(std::string_view text, bool nests) {
  int depth = 1;
  for (std::size_t at = 2; at < text.size(); ++at) {
    if (text.substr(at, 2) == "*/") {
      ++at;
      if (--depth == 0) {
        return at + 1;
      }
    } else if (nests && text.substr(at, 2) == "/*") {
      ++at;
      ++depth;
    }
  }
  return kUnclosed;
}

bool StartsLineComment(std::string_view text, SqlSyntax syntax) {
  if (!syntax.has_mysql_quoting) {
    return text.starts_with("--");
  }
  // To MySQL, 1--1 is a sum.
  return text[0] == '#' || (text.starts_with("--") &&
                            (text.size() == 2 || static_cast<unsigned char>(text[2]) <= ' '));
}

std::size_t GapLength(std::string_view text, SqlSyntax syntax) {
  std::size_t length = 0;
  while (length < text.size()) {
    const std::string_view rest = text.substr(length);
    if (StartsLineComment(rest, syntax)) {
      length += std::min(rest.find_first_of("\r\n"), rest.size());
    } else if (rest.starts_with("/*")) {
      const std::size_t comment = BlockCommentLength(rest, syntax.has_postgres_quoting);
      length = comment == kUnclosed ? kUnclosed : length + comment;
    } else if (std::string_view(" \t\r\n\f\v").find(rest[0]) != std::string_view::npos) {
      ++length;
    } else {
      break;
    }
  }
  return length;
}

// Zero unless `text` starts with $$ or $tag$.
std::size_t DollarTagLength(std::string_view text) {
  const std::size_t end = RunLength(text, [](char c) { return StartsWord(c) || IsDigit(c); });
  return text[0] == '$' && text.substr(end, 1) == "$" && !IsDigit(text[1]) ? end + 1 : 0;
}

std::pair<SqlToken::Kind, std::size_t> FirstToken(std::string_view text, SqlSyntax syntax) {
  using enum SqlToken::Kind;
  const char first = text[0];
  if (syntax.has_postgres_quoting) {
    if (text.starts_with("E'") || text.starts_with("e'")) {
      return {kString, QuotedLength(text, 1, true)};
    }
    if (const std::size_t tag = DollarTagLength(text); tag > 0) {
      return {kString, LengthThrough(text, text.substr(0, tag), tag)};
    }
  }
  if (first == '\'' || (syntax.has_mysql_quoting && first == '"')) {
    return {kString, QuotedLength(text, 0, syntax.has_mysql_quoting)};
  }
  if (first == '"' || (first == '`' && !syntax.has_postgres_quoting)) {
    return {kQuotedName, QuotedLength(text, 0, false)};
  }
  if (syntax.has_bracketed_names && first == '[') {
    return {kQuotedName, LengthThrough(text, "]", 1)};
  }
  if (StartsWord(first)) {
    return {kWord, RunLength(text, [](char c) { return StartsWord(c) || IsDigit(c) || c == '$'; })};
  }
  if (IsDigit(first)) {
    return {kNumber, RunLength(text, IsDigit)};
  }
  return {kSymbol, text.starts_with("::") ? 2 : 1};
}

}  // namespace

bool SqlToken::Is(std::string_view wanted) const {
  return EqualsIgnoreCase(text, wanted);
}

bool SqlToken::IsOneOf(std::initializer_list<std::string_view> wanted) const {
  return std::ranges::any_of(wanted, [&](std::string_view one) { return Is(one); });
}

std::string SqlToken::Name() const {
  if (kind != Kind::kQuotedName && kind != Kind::kString) {
    return LowerCase(text);
  }
  std::string name;
  for (std::size_t at = 1; at + 1 < text.size(); ++at) {
    name += text[at];
    at += text[at] == text.back() ? 1 : 0;
  }
  return name;
}

std::vector<SqlToken> Tokenize(std::string_view sql, SqlSyntax syntax, const Location& where) {
  const auto take = [&](std::size_t length) {
    if (length == kUnclosed) {
      throw Error(ErrorCode::kInvalidInput, "a quote or comment in this SQL is never closed",
                  "close it; inside '...', write each ' of the SQL twice", where);
    }
    const std::string_view taken = sql.substr(0, length);
    sql.remove_prefix(length);
    return taken;
  };
  std::vector<SqlToken> tokens;
  std::string_view gap = take(GapLength(sql, syntax));
  while (!sql.empty()) {
    const auto [kind, length] = FirstToken(sql, syntax);
    tokens.push_back({kind, take(length), gap});
    gap = take(GapLength(sql, syntax));
  }
  while (!tokens.empty() && tokens.back().Is(";")) {
    tokens.pop_back();
  }
  return tokens;
}

}  // namespace trailgate::sql
