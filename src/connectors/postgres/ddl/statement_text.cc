#include "connectors/postgres/ddl/statement_text.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <span>
#include <utility>

#include "base/text.h"
#include "connectors/sql/tokens.h"

namespace trailgate::postgres {
namespace {

using SqlTokens = std::span<const std::string>;

// What a backslash before a quote means in a plain string depends on a setting that is not known.
bool IsAmbiguous(const sql::SqlToken& token) {
  return token.text.starts_with('\'') && token.text.find("\\'") != std::string_view::npos;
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
  std::vector<std::string> cast{named.back(), "::"};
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

std::vector<StatementText::Candidate> StatementText::Split(const std::string& batch) try {
  // Tokenize() would leave out a last semicolon, with the comments before it.
  const std::string closed = batch + "\n; END";
  std::vector<Candidate> statements;
  Candidate statement;
  int depth = 0;
  for (const sql::SqlToken& token : sql::Tokenize(closed, {.has_postgres_quoting = true}, {})) {
    if (IsAmbiguous(token)) {
      return {};
    }
    statement.text += token.gap;
    depth += NestingStep(token.text);
    if (token.Is(";") && depth == 0) {
      statements.push_back(std::exchange(statement, {}));
      continue;
    }
    statement.text += token.text;
    statement.tokens.push_back(token.text.starts_with('"') ? std::string(token.text)
                                                           : UpperCase(token.text));
  }
  std::erase_if(statements, [](const Candidate& one) { return one.tokens.empty(); });
  return statements;
} catch (const Error&) {
  return {};  // a quote or comment is not closed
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
