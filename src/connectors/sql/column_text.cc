#include "connectors/sql/column_text.h"

#include <algorithm>
#include <optional>

#include "base/text.h"

namespace trailgate::sql {
namespace {

// `within` is the keyword of the clause that the token before belongs to.
bool StartsClause(std::span<const SqlToken> tokens, std::size_t at, std::string_view within) {
  const SqlToken& token = tokens[at];
  const auto is_before = [&](std::string_view word) {
    return at + 1 < tokens.size() && tokens[at + 1].Is(word);
  };
  if (at > 0 &&
      tokens[at - 1].IsOneOf({"default", "not", "set", "collate", "constraint", "always"})) {
    return false;
  }
  return token.IsOneOf({"constraint", "primary", "null", "unique", "check", "default", "collate",
                        "references", "generated", "as", "auto_increment", "comment", "invisible",
                        "srid"}) ||
         (token.Is("not") && is_before("null")) || (token.Is("character") && is_before("set")) ||
         (token.Is("on") && is_before("update") && within != "references");
}

std::string CommentsIn(std::string_view gap) {
  return gap.find_first_not_of(" \t\r\n") == std::string_view::npos ? "" : std::string(gap);
}

std::optional<std::string> DefaultMeaning(std::string_view sql, SqlSyntax syntax) {
  const std::vector<SqlToken> tokens = Tokenize(sql, syntax, {});
  if (tokens.empty() || tokens.front().Is("null")) {
    return std::nullopt;
  }
  std::string meaning;
  for (const SqlToken& token : tokens) {
    if (token.Is("::")) {
      break;
    }
    meaning += token.IsOneOf({"(", ")"}) ? "" : token.Name();
  }
  return meaning;
}

}  // namespace

ColumnText::ColumnText(std::string_view sql, SqlSyntax syntax) {
  const std::vector<SqlToken> tokens = Tokenize(sql, syntax, {});
  int depth = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const SqlToken& token = tokens[at];
    const std::string within = clauses_.empty() ? "" : clauses_.back().keyword;
    const bool starts = depth == 0 && StartsClause(tokens, at, within);
    depth += static_cast<int>(token.Is("(")) - static_cast<int>(token.Is(")"));
    if (starts && within != "constraint") {
      clauses_.push_back({token.Name(), CommentsIn(token.gap), " " + std::string(token.text)});
      continue;
    }
    if (starts) {
      clauses_.back().keyword = token.Name();
    }
    std::string& text = clauses_.empty() ? type_ : clauses_.back().sql;
    text.append(at == 0 ? " " : token.gap).append(token.text);
  }
  if (!tokens.empty()) {
    last_comments_ = CommentsIn({tokens.back().text.end(), sql.end()});
  }
}

bool ColumnText::Has(std::string_view keyword) const {
  return std::ranges::count(clauses_, keyword, &Clause::keyword) != 0;
}

std::string ColumnText::Argument(std::string_view keyword) const {
  const auto clause = std::ranges::find(clauses_, keyword, &Clause::keyword);
  return clause == clauses_.end() ? "" : clause->sql.substr(keyword.size() + 1);
}

void ColumnText::Remove(std::initializer_list<std::string_view> keywords) {
  for (Clause& clause : clauses_) {
    if (std::ranges::count(keywords, clause.keyword) != 0) {
      clause.keyword.clear();
      clause.sql.clear();
    }
  }
}

void ColumnText::Insert(const std::string& keyword, const std::string& sql) {
  const auto comes_later = [](const Clause& clause) {
    const std::string& word = clause.keyword;
    return !word.empty() && word != "character" && word != "collate" && word != "not" &&
           word != "null";
  };
  clauses_.insert(std::ranges::find_if(clauses_, comes_later), {.keyword = keyword, .sql = sql});
}

std::string ColumnText::Sql() const {
  std::string sql = type_;
  for (const Clause& clause : clauses_) {
    sql.append(clause.comments).append(clause.sql);
  }
  return sql + last_comments_;
}

bool IsSameDefault(std::string_view left, std::string_view right, SqlSyntax syntax) {
  return DefaultMeaning(left, syntax) == DefaultMeaning(right, syntax);
}

std::vector<std::string> NamedColumns(std::span<const SqlToken> tokens, const PresentTable& table) {
  std::vector<std::string> names;
  for (const SqlToken& token : tokens) {
    const auto column = std::ranges::find_if(table.columns, [&](const auto& each) {
      return token.IsName() && EqualsIgnoreCase(each.name, token.Name());
    });
    if (column != table.columns.end()) {
      names.push_back(column->name);
    }
  }
  return names;
}

}  // namespace trailgate::sql
