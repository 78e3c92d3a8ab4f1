#include "connectors/postgres/ddl/statement_text.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <span>

#include "base/text.h"

namespace trailgate::postgres {
namespace {

constexpr std::size_t kUnreadable = std::string_view::npos;
using SqlTokens = std::span<const std::string>;

bool IsInSqlWord(char character) {
  return absl::ascii_isalnum(character) || character == '_' || character == '$' ||
         !absl::ascii_isascii(character);
}

std::size_t BlockCommentLength(std::string_view text) {
  int depth = 0;
  std::size_t at = 0;
  while (at < text.size()) {
    const std::string_view pair = text.substr(at, 2);
    const int step = static_cast<int>(pair == "/*") - static_cast<int>(pair == "*/");
    depth += step;
    at += step == 0 ? 1 : 2;
    if (depth == 0) {
      return at;
    }
  }
  return kUnreadable;
}

// What a backslash before a quote means in a plain string depends on a setting that is not known.
std::size_t QuotedLength(std::string_view text, std::size_t opening) {
  const char quote = text[opening];
  for (std::size_t at = opening + 1; at < text.size(); ++at) {
    const bool is_before_quote = at + 1 < text.size() && text[at + 1] == quote;
    const bool is_backslash = text[at] == '\\' && quote == '\'';
    if (is_backslash && opening == 0 && is_before_quote) {
      return kUnreadable;
    }
    if ((is_backslash && opening > 0) || (text[at] == quote && is_before_quote)) {
      ++at;
    } else if (text[at] == quote) {
      return at + 1;
    }
  }
  return kUnreadable;
}

std::size_t DollarQuotedLength(std::string_view text) {
  const std::size_t tag_end = text.find('$', 1);
  if (tag_end == std::string_view::npos || absl::ascii_isdigit(text[1]) ||
      !std::ranges::all_of(text.substr(0, tag_end), IsInSqlWord)) {
    return 1;
  }
  const std::string_view tag = text.substr(0, tag_end + 1);
  const std::size_t close = text.find(tag, tag.size());
  return close == std::string_view::npos ? kUnreadable : close + tag.size();
}

std::size_t SqlTokenLength(std::string_view text) {
  if (text.starts_with("--")) {
    return std::min(text.find_first_of("\r\n"), text.size());
  }
  if (text.starts_with("/*")) {
    return BlockCommentLength(text);
  }
  if (text.starts_with("E'") || text.starts_with("e'")) {
    return QuotedLength(text, 1);
  }
  if (text.front() == '\'' || text.front() == '"') {
    return QuotedLength(text, 0);
  }
  if (text.front() == '$') {
    return DollarQuotedLength(text);
  }
  return std::max<std::size_t>(std::ranges::find_if_not(text, IsInSqlWord) - text.begin(), 1);
}

int NestingStep(std::string_view token) {
  return static_cast<int>(token == "(" || token == "[") -
         static_cast<int>(token == ")" || token == "]");
}

// The trigger's own frame comes first.
std::string FiringBatch(const ResultRow& facts) {
  const std::string context = facts.Text("context");
  const std::size_t second_frame = context.find('\n');
  if (second_frame == std::string::npos) {
    return facts.Text("query");
  }
  constexpr std::string_view kOpening = "\nSQL statement \"";
  const std::size_t end = context.find("\"\nPL/pgSQL function ", second_frame);
  const std::size_t start = second_frame + kOpening.size();
  const bool is_statement = context.compare(second_frame, kOpening.size(), kOpening) == 0;
  return is_statement && end != std::string::npos && end >= start
             ? context.substr(start, end - start)
             : "";
}

// It errs towards yes, which only adds doubt.
bool MayHaveTag(SqlTokens tokens, const std::string& tag) {
  const bool fills = tag == "CREATE TABLE AS" || tag == "SELECT INTO";
  if (fills && std::ranges::count(tokens, "INTO") > 0 && tokens.front() != "INSERT") {
    return true;
  }
  const std::size_t blank = tag.find(' ');
  const std::string verb = fills ? "CREATE" : tag.substr(0, blank);
  const std::string noun =
      fills ? "TABLE" : tag.substr(blank + 1, tag.find(' ', blank + 1) - blank - 1);
  const SqlTokens head = tokens.first(std::min<std::size_t>(tokens.size(), 4));
  return tokens.front() == verb && (noun == verb || std::ranges::count(head, noun) > 0);
}

// Given "... column [SET DATA] TYPE type", and what follows USING.
bool IsCastOfColumn(SqlTokens retype, SqlTokens expression) {
  const auto keyword = std::ranges::find(retype.rbegin(), retype.rend(), "TYPE");
  SqlTokens named = retype.first(retype.rend() - keyword - 1);
  const SqlTokens type = retype.subspan(named.size() + 1);
  if (named.size() > 2 && named[named.size() - 2] == "SET" && named.back() == "DATA") {
    named = named.first(named.size() - 2);
  }
  if (named.empty()) {
    return false;
  }
  std::vector<std::string> cast{named.back(), ":", ":"};
  cast.insert(cast.end(), type.begin(), type.end());
  return std::ranges::equal(cast, expression);
}

bool ComputesColumn(SqlTokens action) {
  const auto keyword = std::ranges::find(action, "USING");
  const SqlTokens retype(action.begin(), keyword);
  return keyword != action.end() && std::ranges::count(retype, "TYPE") > 0 &&
         !IsCastOfColumn(retype, action.subspan(retype.size() + 1));
}

}  // namespace

StatementText::StatementText(const ResultRow& facts) : candidates_(Split(FiringBatch(facts))) {
  if (candidates_.size() > 1) {
    const std::string tag = facts.Text("tag");
    std::erase_if(candidates_, [&](const Candidate& one) { return !MayHaveTag(one.tokens, tag); });
  }
}

std::vector<StatementText::Candidate> StatementText::Split(std::string_view batch) {
  std::vector<Candidate> statements(1);
  int depth = 0;
  while (!batch.empty()) {
    const std::size_t length = SqlTokenLength(batch);
    if (length == kUnreadable) {
      return {};
    }
    const std::string_view token = batch.substr(0, length);
    batch.remove_prefix(length);
    depth += NestingStep(token);
    if (token == ";" && depth == 0) {
      statements.emplace_back();
      continue;
    }
    statements.back().text += token;
    if (!absl::ascii_isspace(token.front()) && !token.starts_with("--") &&
        !token.starts_with("/*")) {
      statements.back().tokens.push_back(token.front() == '"' ? std::string(token)
                                                              : UpperCase(token));
    }
  }
  std::erase_if(statements, [](const Candidate& one) { return one.tokens.empty(); });
  return statements;
}

std::optional<std::string> StatementText::Statement() const {
  if (candidates_.size() != 1) {
    return std::nullopt;
  }
  std::string text = candidates_.front().text;
  absl::StripAsciiWhitespace(&text);
  return text;
}

bool StatementText::MayComputeColumns() const {
  for (const Candidate& candidate : candidates_) {
    const SqlTokens tokens = candidate.tokens;
    std::size_t start = 0;
    int depth = 0;
    for (std::size_t at = 0; at <= tokens.size(); ++at) {
      if (at < tokens.size() && (depth > 0 || tokens[at] != ",")) {
        depth += NestingStep(tokens[at]);
      } else if (ComputesColumn(tokens.subspan(start, at - start))) {
        return true;
      } else {
        start = at + 1;
      }
    }
  }
  return candidates_.empty();
}

}  // namespace trailgate::postgres
