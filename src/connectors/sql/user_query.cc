#include "connectors/sql/user_query.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "base/text.h"
#include "connectors/sql/oracle_habits.h"

namespace trailgate::sql {
namespace {

void CheckStatement(const std::vector<SqlToken>& tokens, const Location& where) {
  if (tokens.empty() || std::ranges::count(tokens, ";", &SqlToken::text) != 0) {
    throw Error(ErrorCode::kInvalidInput, "a QUERY must be exactly one statement",
                "give each statement a SQLEXEC of its own, or put them in a procedure", where);
  }
  if (tokens[0].IsOneOf({"begin", "start", "commit", "end", "rollback", "abort", "savepoint",
                         "release", "prepare", "deallocate", "discard", "copy", "set", "reset"})) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("a QUERY shares its session and transaction, so it cannot be {}",
                            UpperCase(tokens[0].text)),
                "remove it, or run it as a SQLEXEC statement outside TABLE and MAP", where);
  }
}

class PlaceholderScan {
 public:
  PlaceholderScan(const SqlCall& call, const std::vector<SqlToken>& tokens)
      : call_(call), tokens_(tokens) {
    takes_question_marks_ = !call.parameters.empty();
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      if (IsNumbered(at) || (IsNamed(at) && FindParameter(call, At(at + 1).text))) {
        takes_question_marks_ = false;
      }
    }
  }

  void Rewrite(char marker, UserQuery& query) {
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      brackets_ += static_cast<int>(At(at).Is("[")) - static_cast<int>(At(at).Is("]"));
      query.sql += At(at).gap;
      const std::size_t first = at;
      if (const std::optional<std::size_t> parameter = Take(at)) {
        query.placeholders.push_back({*parameter, Beside(At(first - 1), At(at + 1))});
        query.sql += marker == kBareMarker
                         ? " ? "
                         : fmt::format(" {}{} ", marker, query.placeholders.size());
      } else {
        query.sql += At(at).text;
      }
    }
  }

 private:
  static Placeholder::Beside Beside(const SqlToken& before, const SqlToken& after) {
    if (before.IsOneOf({"+", "-", "*", "/"}) || after.IsOneOf({"+", "-", "*", "/"})) {
      return Placeholder::Beside::kArithmetic;
    }
    const bool equals = before.Is("=") || after.Is("=");
    return equals ? Placeholder::Beside::kEquals : Placeholder::Beside::kOther;
  }

  // An empty symbol beyond either end.
  [[nodiscard]] SqlToken At(std::size_t at) const {
    return at < tokens_.size() ? tokens_[at] : SqlToken();
  }

  [[nodiscard]] bool Touches(std::size_t at, SqlToken::Kind kind) const {
    return At(at + 1).kind == kind && At(at + 1).gap.empty();
  }

  // :name, but not the colon of a[low:high].
  [[nodiscard]] bool IsNamed(std::size_t at) const {
    const bool follows_operand = At(at - 1).kind != SqlToken::Kind::kSymbol || At(at - 1).Is(")");
    const bool is_slice = brackets_ > 0 && follows_operand && At(at).gap.empty();
    return At(at).Is(":") && Touches(at, SqlToken::Kind::kWord) && !is_slice;
  }

  // $1 and ?1.
  [[nodiscard]] bool IsNumbered(std::size_t at) const {
    return At(at).IsOneOf({"$", "?"}) && Touches(at, SqlToken::Kind::kNumber);
  }

  // jsonb has the operators ?, ?|, ?& and @?. No placeholder is followed by a value.
  [[nodiscard]] bool IsOperator(std::size_t at) const {
    const SqlToken next = At(at + 1);
    return next.kind == SqlToken::Kind::kString || next.Is("?") || At(at - 1).Is("@") ||
           (next.gap.empty() && next.IsOneOf({"|", "&"}) && !At(at + 2).Is("|"));
  }

  // If a placeholder starts at `at`, moves to its last token and gives its parameter.
  std::optional<std::size_t> Take(std::size_t& at) {
    if (IsNamed(at)) {
      const std::string_view name = At(++at).text;
      return Required(FindParameter(call_, name), name);
    }
    std::size_t number = 0;
    if (IsNumbered(at) ||
        (At(at).Is(":") && brackets_ == 0 && Touches(at, SqlToken::Kind::kNumber))) {
      number = std::strtoull(At(++at).Name().c_str(), nullptr, 10);
    } else if (takes_question_marks_ && At(at).Is("?") && !IsOperator(at)) {
      number = ++question_marks_;
    } else {
      return std::nullopt;
    }
    return Required(NumberedParameter(call_, number), fmt::format("p{}", number));
  }

  [[nodiscard]] std::size_t Required(std::optional<std::size_t> parameter,
                                     std::string_view name) const {
    if (!parameter) {
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("the query needs a parameter {}, which PARAMS does not give", name),
                  fmt::format("add {} = ... to PARAMS", name), call_.where);
    }
    return *parameter;
  }

  const SqlCall& call_;
  const std::vector<SqlToken>& tokens_;
  bool takes_question_marks_ = false;
  std::size_t question_marks_ = 0;
  int brackets_ = 0;
};

}  // namespace

UserQuery ReadUserQuery(const SqlCall& call, SqlSyntax syntax, char marker) {
  UserQuery query{.tokens = Tokenize(call.text, syntax, call.where)};
  ReplaceCallBlock(query.tokens);
  if (IsBlock(query.tokens) && query.tokens[1].Is("select")) {
    query.tokens = {query.tokens.begin() + 1, query.tokens.end() - 2};
  }
  CheckStatement(query.tokens, call.where);
  query.into_names = TakeIntoNames(query.tokens);
  // MySQL has a DUAL of its own.
  if (!syntax.has_mysql_quoting) {
    ReplaceDual(query.tokens);
  }
  PlaceholderScan(call, query.tokens).Rewrite(marker, query);
  for (std::size_t index = 0; index < call.parameters.size(); ++index) {
    if (std::ranges::count(query.placeholders, index, &Placeholder::parameter) == 0) {
      const std::string& name = call.parameters[index].name;
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("the query has no placeholder for the parameter {}", name),
                  fmt::format("write :{} in the query, or remove it from PARAMS", name),
                  call.where);
    }
  }
  return query;
}

void NameResults(const UserQuery& query, const Location& where, std::vector<Column>& results) {
  if (!query.into_names.empty() && query.into_names.size() != results.size()) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("the query gives {} columns, and INTO names {}", results.size(),
                            query.into_names.size()),
                "write one name after INTO for each column", where);
  }
  for (std::size_t index = 0; index < query.into_names.size(); ++index) {
    results[index].name = query.into_names[index];
  }
}

std::optional<std::size_t> FindParameter(const SqlCall& call, std::string_view name) {
  for (std::size_t index = 0; index < call.parameters.size(); ++index) {
    if (EqualsIgnoreCase(call.parameters[index].name, name)) {
      return index;
    }
  }
  return std::nullopt;
}

std::optional<std::size_t> NumberedParameter(const SqlCall& call, std::size_t number) {
  bool all_numbered = true;
  for (std::size_t each = 1; each <= call.parameters.size(); ++each) {
    all_numbered = all_numbered && FindParameter(call, fmt::format("p{}", each));
  }
  if (number == 0 || number > call.parameters.size()) {
    return std::nullopt;
  }
  return all_numbered ? FindParameter(call, fmt::format("p{}", number)) : number - 1;
}

}  // namespace trailgate::sql
