#include "connectors/sql/oracle_habits.h"

#include <algorithm>

namespace trailgate::sql {
namespace {

bool CanBeAlias(const SqlToken& token) {
  return token.IsName() &&
         !token.IsOneOf({"where",   "group", "order",     "having", "limit",     "offset",
                         "fetch",   "for",   "window",    "union",  "intersect", "except",
                         "join",    "left",  "right",     "full",   "inner",     "cross",
                         "natural", "on",    "returning", "into"});
}

// The place of the INTO that names results, or the end.
std::size_t FindInto(const std::vector<SqlToken>& tokens) {
  int depth = 0;
  bool gives_rows = false;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    depth += static_cast<int>(tokens[at].Is("(")) - static_cast<int>(tokens[at].Is(")"));
    if (depth != 0) {
      continue;
    }
    if (gives_rows && tokens[at].Is("into") && !tokens[at - 1].IsOneOf({".", ":", "as"})) {
      return at;
    }
    gives_rows = gives_rows || tokens[at].IsOneOf({"select", "returning"});
  }
  return tokens.size();
}

}  // namespace

void ReplaceDual(std::vector<SqlToken>& tokens) {
  const auto is = [&](std::size_t at, std::string_view text) {
    return at < tokens.size() && tokens[at].Is(text);
  };
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    const std::size_t last = is(at, "sys") && is(at + 1, ".") ? at + 2 : at;
    if (!is(at - 1, "from") || !is(last, "dual") || is(last + 1, ".") || is(last + 1, "(")) {
      continue;
    }
    const bool has_alias = last + 1 < tokens.size() && CanBeAlias(tokens[last + 1]);
    std::fill(&tokens[at], &tokens[last], SqlToken());
    tokens[last] = {.text = has_alias ? "(SELECT 'X' AS dummy)" : "(SELECT 'X' AS dummy) AS dual",
                    .gap = " "};
  }
}

std::vector<std::string> TakeIntoNames(std::vector<SqlToken>& tokens) {
  const auto into = tokens.begin() + static_cast<std::ptrdiff_t>(FindInto(tokens));
  std::vector<std::string> names;
  auto next = into;
  while (next != tokens.end() && (next == into || next->Is(","))) {
    ++next;
    next += next != tokens.end() && next->Is(":") ? 1 : 0;
    if (next == tokens.end() || !next->IsName()) {
      return {};
    }
    names.push_back(next++->Name());
  }
  tokens.erase(into, next);
  return names;
}

bool IsBlock(const std::vector<SqlToken>& tokens) {
  return tokens.size() > 3 && tokens[0].Is("begin") && tokens.back().Is("end") &&
         !tokens[1].IsOneOf({";", "transaction", "work", "isolation", "read", "immediate",
                             "deferred", "exclusive"});
}

void ReplaceCallBlock(std::vector<SqlToken>& tokens) {
  if (!IsBlock(tokens) || tokens[1].IsOneOf({"null", "commit", "select"})) {
    return;
  }
  std::size_t after_name = 2;
  while (after_name + 2 < tokens.size() && tokens[after_name].Is(".")) {
    after_name += 2;
  }
  const auto semicolon = std::ranges::find(tokens, ";", &SqlToken::text);
  if (semicolon != tokens.end() - 2 || !tokens[after_name].IsOneOf({"(", ";"})) {
    return;
  }
  const bool has_arguments = tokens[after_name].Is("(");
  tokens.resize(tokens.size() - 2);
  tokens[0].text = "CALL";
  if (!has_arguments) {
    tokens.push_back({.text = "()"});
  }
}

std::string Joined(const std::vector<SqlToken>& tokens) {
  std::string sql;
  for (const SqlToken& token : tokens) {
    sql.append(token.gap).append(token.text);
  }
  return sql;
}

}  // namespace trailgate::sql
