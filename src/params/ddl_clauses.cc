#include "params/ddl_clauses.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/spelling.h"
#include "base/text.h"
#include "params/event_actions.h"
#include "params/options.h"
#include "syntax/escapes.h"
#include "syntax/names.h"

namespace trailgate {
namespace {

constexpr std::size_t kMostDdlClauses = 10'000;
constexpr std::string_view kCarriedOperations = "CREATE ALTER DROP RENAME";
constexpr std::string_view kCarriedObjects = "TABLE INDEX TYPE";
constexpr std::string_view kBlanksInList = " \t\r\n,";

bool IsListed(std::string_view word, std::string_view keywords) {
  return std::ranges::count(SplitKeywords(keywords), word) > 0;
}

// Any other kind is well formed, but a misspelt EXCLUDE must not let a change through.
std::string TakeKindOfDdl(Cursor& statement, std::string_view what, std::string_view carried) {
  const Token& word = statement.TakeValue(what);
  std::string kind = UpperCase(word.text);
  if (IsListed(kind, carried)) {
    return kind;
  }
  if (const std::optional<std::string> nearest = NearestSpelling(kind, SplitKeywords(carried))) {
    throw Error(ErrorCode::kInvalidInput, fmt::format("{} is not {}", Describe(word), what),
                SpellingRemedy(nearest), word.where);
  }
  return kind;
}

// Double quotes make one phrase of several words.
std::vector<std::string> SplitPhrases(const Token& list) {
  std::vector<std::string> phrases(1);
  bool is_quoted = false;
  for (const char character : Unescaped(list)) {
    is_quoted = is_quoted != (character == '"');
    const bool is_blank = kBlanksInList.find(character) != std::string_view::npos;
    if (character == '"' || (!is_quoted && is_blank)) {
      phrases.emplace_back();
    } else {
      phrases.back() += character;
    }
  }
  std::erase_if(phrases, [](const std::string& phrase) {
    return phrase.find_first_not_of(kBlanksInList) == std::string::npos;
  });
  if (is_quoted || phrases.empty()) {
    throw Error(ErrorCode::kInvalidInput,
                is_quoted ? "a double quote in this list is never closed" : "this list has no word",
                R"(write words, and phrases in double quotes: 'alter "not null"')", list.where);
  }
  return phrases;
}

class DdlClauseParser {
 public:
  DdlClauseParser(Cursor& statement, Draft& draft) : statement_(statement), draft_(draft) {}

  DdlClause Parse() {
    clause_.where = statement_.Peek().where;
    clause_.includes = IsKeyword(statement_.Take(), "INCLUDE");
    if (statement_.AtEnd() || !IsOneOf(statement_.Peek(), kDdlConditions)) {
      throw statement_.AtEnd() ? statement_.Unexpected("a condition", "write one, such as MAPPED")
                               : statement_.UnknownOption(SplitKeywords(kDdlConditions));
    }
    while (!statement_.AtEnd() && IsOneOf(statement_.Peek(), kDdlConditions)) {
      if (!AcceptScope() && !AcceptText()) {
        TakeOption();
      }
    }
    return std::move(clause_);
  }

 private:
  static void RefuseSecond(bool is_second, std::string_view what, const Location& where) {
    if (is_second) {
      throw Error(ErrorCode::kInvalidInput, fmt::format("this clause has {} already", what),
                  "start another clause with INCLUDE or EXCLUDE", where);
    }
  }

  bool AcceptScope() {
    using enum DdlClause::Scope;
    const Location where = statement_.Peek().where;
    const std::optional<DdlClause::Scope> scope = AcceptChoice<DdlClause::Scope>(
        statement_,
        {{"ALL", kAll}, {"MAPPED", kMapped}, {"UNMAPPED", kUnmapped}, {"OTHER", kOther}});
    if (scope) {
      RefuseSecond(std::exchange(has_scope_, true), "a scope", where);
      clause_.scope = *scope;
    }
    return scope.has_value();
  }

  bool AcceptText() {
    const std::string keyword = UpperCase(statement_.Peek().text);
    if (!keyword.starts_with("INSTR")) {
      return false;
    }
    statement_.Take();
    const Token& text = statement_.TakeValue("a text in quotes");
    const bool in_comments = keyword.starts_with("INSTRCOMMENTS");
    const bool whole_words = keyword.ends_with("WORDS");
    for (std::string& phrase : whole_words ? SplitPhrases(text) : std::vector{Unescaped(text)}) {
      clause_.texts.push_back({std::move(phrase), in_comments, whole_words});
    }
    return true;
  }

  // Those that are left concern objects with no name or catalog, of which there are none.
  void TakeOption() {
    const Token& option = statement_.Take();
    if (IsKeyword(option, "OPTYPE")) {
      RefuseSecond(!clause_.operation.empty(), "an OPTYPE", option.where);
      clause_.operation = TakeKindOfDdl(statement_, "an operation", kCarriedOperations);
    } else if (IsKeyword(option, "OBJTYPE")) {
      RefuseSecond(!clause_.object_type.empty(), "an OBJTYPE", option.where);
      clause_.object_type = TakeKindOfDdl(statement_, "a kind of object", kCarriedObjects);
    } else if (IsKeyword(option, "OBJNAME")) {
      RefuseSecond(clause_.table.has_value(), "an OBJNAME", option.where);
      clause_.table = ParseTablePattern(statement_, draft_.unbuilt);
    } else if (IsKeyword(option, "EVENTACTIONS")) {
      RefuseSecond(clause_.events.has_value(), "EVENTACTIONS", option.where);
      clause_.events = ParseEventActions(statement_, draft_);
    } else if (IsKeyword(option, "SOURCECATALOG")) {
      statement_.TakeJoined("a catalog's name");
      draft_.Report(NotBuilt("SOURCECATALOG", option.where));
    } else if (IsKeyword(option, "STAYMETADATA")) {
      draft_.NoteNoEffect("STAYMETADATA", "The trail describes each version of a table",
                          option.where);
    }
  }

  Cursor& statement_;
  Draft& draft_;
  DdlClause clause_;
  bool has_scope_ = false;
};

}  // namespace

bool AcceptDdlClause(Cursor& statement, DdlFilter& filter, Draft& draft) {
  if (statement.AtEnd() || !IsOneOf(statement.Peek(), "INCLUDE EXCLUDE")) {
    return false;
  }
  if (filter.size() == kMostDdlClauses) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("this statement has more than {} clauses", kMostDdlClauses),
                "use wildcards in OBJNAME", statement.Peek().where);
  }
  filter.push_back(DdlClauseParser(statement, draft).Parse());
  return true;
}

bool CanNeverMatch(const DdlClause& clause) {
  return clause.scope == DdlClause::Scope::kOther ||
         (!clause.operation.empty() && !IsListed(clause.operation, kCarriedOperations)) ||
         (!clause.object_type.empty() && !IsListed(clause.object_type, kCarriedObjects));
}

}  // namespace trailgate
