#include "connectors/sql/trigger_text.h"

#include <algorithm>
#include <span>
#include <vector>

#include "base/text.h"

namespace trailgate::sql {
namespace {

// Without FROM, TABLE, INTO, CALL or EXECUTE, no statement reaches a table.
bool IsHarmlessKeyword(const SqlToken& word) {
  return word.IsOneOf({"begin",
                       "end",
                       "if",
                       "then",
                       "else",
                       "elsif",
                       "elseif",
                       "case",
                       "when",
                       "and",
                       "or",
                       "not",
                       "is",
                       "in",
                       "between",
                       "like",
                       "null",
                       "true",
                       "false",
                       "return",
                       "perform",
                       "do",
                       "set",
                       "new",
                       "old",
                       "tg_op",
                       "interval",
                       "current_timestamp",
                       "current_date",
                       "current_user",
                       "trailgate_replicat"});
}

bool IsHarmlessFunction(const SqlToken& word) {
  return word.IsOneOf({"abs", "clock_timestamp", "coalesce", "concat", "greatest", "least",
                       "length", "lower", "md5", "now", "nullif", "pg_sleep", "pg_sleep_for",
                       "round", "sleep", "to_tsvector", "trim", "upper"});
}

bool IsKeyColumn(const SqlToken& name, const TargetTable& table) {
  return std::ranges::any_of(table.unique_keys, [&](const std::vector<std::size_t>& key) {
    return std::ranges::any_of(key, [&](std::size_t column) {
      return EqualsIgnoreCase(table.columns[column].name, name.Name());
    });
  });
}

bool IsHarmlessAt(std::span<const SqlToken> tokens, std::size_t at, const TargetTable& table) {
  const auto next_is = [&](std::initializer_list<std::string_view> wanted) {
    return at + 1 < tokens.size() && tokens[at + 1].IsOneOf(wanted);
  };
  const SqlToken& token = tokens[at];
  if (!token.IsName()) {
    return true;
  }
  const bool may_be_assigned = next_is({":", "=", "["});
  if (at >= 2 && tokens[at - 1].Is(".")) {
    if (tokens[at - 2].Is("pg_catalog")) {
      return IsHarmlessFunction(token);
    }
    return tokens[at - 2].IsOneOf({"new", "old"}) && !next_is({"("}) &&
           !(may_be_assigned && IsKeyColumn(token, table));
  }
  // Another row in place of the new one would have another key.
  if (token.Is("new")) {
    return !may_be_assigned;
  }
  return IsHarmlessKeyword(token) || (IsHarmlessFunction(token) && next_is({"("})) ||
         (token.Is("pg_catalog") && next_is({"."}));
}

}  // namespace

bool KeepsToItsRow(std::string_view body, SqlSyntax syntax, const TargetTable& table) try {
  // MySQL runs what such comments hold.
  if (body.find("/*!") != std::string_view::npos || body.find("/*M!") != std::string_view::npos) {
    return false;
  }
  const std::vector<SqlToken> tokens = Tokenize(body, syntax, {});
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (!IsHarmlessAt(tokens, at, table)) {
      return false;
    }
  }
  return !tokens.empty();
} catch (const Error&) {
  return false;  // it is in some other language
}

}  // namespace trailgate::sql
