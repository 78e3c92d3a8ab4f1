#include "connectors/sql/trigger_text.h"

#include <algorithm>
#include <span>
#include <vector>

#include "base/text.h"

namespace trailgate::sql {
namespace {

// Without FROM, TABLE, INTO, CALL or EXECUTE, no statement reaches a table.
bool IsHarmlessKeyword(const SqlToken& word) {
  return word.IsOneOf(
      {"begin",        "end",         "if",   "then",  "else", "elseif",   "case",
       "when",         "and",         "or",   "not",   "is",   "in",       "between",
       "like",         "null",        "true", "false", "set",  "interval", "current_timestamp",
       "current_date", "current_user"});
}

// Another engine's built-in would be somebody's own function here.
bool IsHarmlessFunction(const SqlToken& word, SqlSyntax syntax) {
  return word.IsOneOf({"abs", "coalesce", "concat", "greatest", "least", "length", "lower", "md5",
                       "now", "nullif", "round", "trim", "upper"}) ||
         (syntax.has_postgres_quoting
              ? word.IsOneOf({"clock_timestamp", "pg_sleep", "pg_sleep_for", "to_tsvector"})
              : word.Is("sleep"));
}

bool IsKeyColumn(const SqlToken& name, const TargetTable& table) {
  return std::ranges::any_of(table.unique_keys, [&](const std::vector<std::size_t>& key) {
    return std::ranges::any_of(key, [&](std::size_t column) {
      return EqualsIgnoreCase(table.columns[column].name, name.Name());
    });
  });
}

// Under ANSI_QUOTES or NO_BACKSLASH_ESCAPES, MySQL would find code in these.
bool MayHideCode(const SqlToken& token, SqlSyntax syntax) {
  return syntax.has_mysql_quoting && token.kind == SqlToken::Kind::kString &&
         (token.text.starts_with('"') || token.text.find('\\') != std::string_view::npos);
}

bool IsHarmlessAt(std::span<const SqlToken> tokens, std::size_t at, SqlSyntax syntax,
                  const TargetTable& table) {
  const auto is_at = [&](std::size_t place, std::initializer_list<std::string_view> wanted) {
    return place < tokens.size() && tokens[place].IsOneOf(wanted);
  };
  const SqlToken& token = tokens[at];
  // A variable passes from one row to the next.
  if (token.Is("@")) {
    return is_at(at + 1, {"trailgate_replicat"}) && is_at(at + 2, {"is"});
  }
  if (!token.IsName()) {
    return !MayHideCode(token, syntax);
  }
  const bool may_be_assigned = is_at(at + 1, {":", "=", "["});
  const bool is_called = is_at(at + 1, {"("});
  if (at >= 2 && tokens[at - 1].Is(".")) {
    if (tokens[at - 2].Is("pg_catalog")) {
      return syntax.has_postgres_quoting && IsHarmlessFunction(token, syntax);
    }
    return tokens[at - 2].IsOneOf({"new", "old"}) && !is_called &&
           !(may_be_assigned && IsKeyColumn(token, table));
  }
  // Another row in place of the new one would have another key.
  if (token.IsOneOf({"new", "old"})) {
    return !may_be_assigned && !is_called;
  }
  if (token.Is("return")) {
    return is_at(at + 1, {"new", "old", "null"}) && is_at(at + 2, {";"});
  }
  // PostgreSQL's DO runs a string.
  if (token.IsOneOf({"do", "trailgate_replicat"})) {
    return syntax.has_mysql_quoting && (token.Is("do") || (at > 0 && tokens[at - 1].Is("@")));
  }
  // To MySQL, a space after some of these names makes them a stored function's.
  if (IsHarmlessFunction(token, syntax)) {
    return is_called && tokens[at + 1].gap.empty();
  }
  if (token.IsOneOf({"perform", "elsif", "tg_op"})) {
    return syntax.has_postgres_quoting;
  }
  return IsHarmlessKeyword(token) || (token.Is("pg_catalog") && is_at(at + 1, {"."}));
}

}  // namespace

bool KeepsToItsRow(std::string_view body, SqlSyntax syntax, const TargetTable& table) try {
  // MySQL runs what such comments hold.
  if (body.find("/*!") != std::string_view::npos || body.find("/*M!") != std::string_view::npos) {
    return false;
  }
  const std::vector<SqlToken> tokens = Tokenize(body, syntax, {});
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (!IsHarmlessAt(tokens, at, syntax, table)) {
      return false;
    }
  }
  return !tokens.empty();
} catch (const Error&) {
  return false;  // it is in some other language
}

}  // namespace trailgate::sql
