#include "params/table_rule.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "params/conflict_statements.h"
#include "params/error_statements.h"
#include "params/event_actions.h"
#include "params/load_statements.h"
#include "params/lookup_links.h"
#include "params/parallel_statements.h"
#include "params/parameter.h"
#include "params/rule_checks.h"
#include "params/sql_clauses.h"
#include "params/table_clauses.h"
#include "syntax/names.h"
#include "syntax/statement.h"

namespace trailgate {
namespace {

// One option of a statement, after its keyword.
struct Clause {
  const Token& keyword;
  Cursor& statement;
  TableRule& rule;
  Draft& draft;
};

void ReadTarget(const Clause& clause) {
  const TablePattern target = ParseTablePattern(clause.statement, clause.draft.unbuilt);
  if (ToString(target).find('?') != std::string::npos) {
    throw Error(ErrorCode::kInvalidInput, "a target's name cannot hold the wildcard ?",
                "use *, which stands for the whole name of the source schema or table",
                target.where);
  }
  clause.rule.target = target;
}

template <std::vector<Name> TableRule::*Columns>
void ReadColumns(const Clause& clause) {
  clause.rule.*Columns = ParseColumnList(clause.statement);
  if (!clause.rule.only_columns.empty() && !clause.rule.except_columns.empty()) {
    throw Error(ErrorCode::kInvalidInput, "COLS and COLSEXCEPT exclude each other",
                "remove one of the two", clause.keyword.where);
  }
}

void ReadColumnMap(const Clause& clause) {
  clause.rule.column_map = ParseColumnMap(clause.statement, clause.draft);
}

void ReadTokens(const Clause& clause) {
  clause.rule.tokens = ParseTokens(clause.statement, clause.draft);
}

template <Filter (*Parse)(Cursor&, Draft&)>
void ReadFilter(const Clause& clause) {
  clause.rule.filters.push_back(Parse(clause.statement, clause.draft));
}

void ReadBeforeColumns(const Clause& clause) {
  ParseBeforeColumns(clause.statement, clause.rule.toggles);
}

void ReadPredicate(const Clause& clause) {
  ParsePredicate(clause.statement, clause.rule);
}

void ReadLookup(const Clause& clause) {
  ParseLookup(clause.statement, clause.rule, clause.draft);
}

void ReadEvents(const Clause& clause) {
  clause.rule.events = ParseEventActions(clause.statement, clause.draft);
}

void ReadErrorRule(const Clause& clause) {
  ParseErrorRule(clause.statement, clause.rule.error_rules, clause.draft);
}

ConflictClauses& ConflictClausesOf(TableRule& rule) {
  return rule.conflicts ? *rule.conflicts : rule.conflicts.emplace();
}

void ReadComparedColumns(const Clause& clause) {
  ConflictClausesOf(clause.rule).compared = ParseColumnChoices(clause.statement, "COMPARECOLS");
}

void ReadResolutions(const Clause& clause) {
  ParseResolveConflict(clause.statement, ConflictClausesOf(clause.rule));
}

void ReadThreading(const Clause& clause) {
  ParseThreading(clause.keyword, clause.statement, clause.rule.threading);
}

void ReadExceptionMap(const Clause& clause);

// These are parameters too, and mean the same for one statement.
void ReadAsParameter(const Clause& clause) {
  const Parameter& parameter = *FindParameter(clause.keyword);
  if (parameter.toggle != nullptr) {
    parameter.toggle(clause.rule.toggles);
  } else {
    clause.draft.NoteNoEffect(parameter.name, parameter.summary, clause.keyword.where);
  }
}

void RefuseWord(const Clause& clause) {
  clause.draft.Report(NotBuilt(UpperCase(clause.keyword.text), clause.keyword.where));
}

void RefuseWithBrackets(const Clause& clause) {
  clause.statement.ExpectSymbol('(', "put its arguments in brackets");
  for (int depth = 1; depth > 0 && !clause.statement.AtEnd();) {
    const Token& token = clause.statement.Take();
    depth += IsSymbol(token, '(') ? 1 : 0;
    depth -= IsSymbol(token, ')') ? 1 : 0;
  }
  RefuseWord(clause);
}

// Quotes inside its text are often left undoubled, so it runs to the last quote on its line.
void RefuseWithValue(const Clause& clause) {
  Cursor& statement = clause.statement;
  const Token& first = statement.TakeValue("its value");
  std::size_t rest = 0;
  for (std::size_t ahead = 0; IsQuoted(first) && statement.Peek().joined; ++ahead) {
    const Token& token = statement.Peek(ahead);
    if (token.kind == TokenKind::kEndOfText || token.starts_line) {
      break;
    }
    rest = IsQuoted(token) ? ahead + 1 : rest;
  }
  for (; rest > 0; --rest) {
    statement.Take();
  }
  RefuseWord(clause);
}

enum class Use : std::uint8_t { kOnce, kOnceInTable, kOnceInMap, kRepeatedly, kRepeatedlyInMap };

struct Option {
  std::string_view name;
  // Null for a word that only has to be present.
  void (*read)(const Clause& clause) = nullptr;
  Use use = Use::kRepeatedly;

  [[nodiscard]] bool IsOnlyForMap() const {
    return use == Use::kOnceInMap || use == Use::kRepeatedlyInMap;
  }
};

constexpr auto kOptions = std::to_array<Option>({
    {"TARGET", ReadTarget, Use::kOnce},
    {"KEYCOLS", ReadColumns<&TableRule::key_columns>, Use::kOnce},
    {"COLMAP", ReadColumnMap, Use::kOnce},
    {"WHERE", ReadFilter<ParseWhere>},
    {"FILTER", ReadFilter<ParseFilter>},
    {"COLS", ReadColumns<&TableRule::only_columns>, Use::kOnceInTable},
    {"COLSEXCEPT", ReadColumns<&TableRule::except_columns>, Use::kOnceInTable},
    {"TOKENS", ReadTokens, Use::kOnceInTable},
    {"GETBEFORECOLS", ReadBeforeColumns, Use::kOnceInTable},
    {"SQLPREDICATE", ReadPredicate, Use::kOnceInTable},
    {"INSERTALLRECORDS", ReadAsParameter, Use::kOnceInMap},
    {"NOINSERTALLRECORDS", ReadAsParameter, Use::kOnceInMap},
    {"TRIMSPACES", ReadAsParameter},
    {"NOTRIMSPACES", ReadAsParameter},
    {"TRIMVARSPACES", ReadAsParameter},
    {"NOTRIMVARSPACES", ReadAsParameter},
    {"INSERTAPPEND", ReadAsParameter},
    {"NOINSERTAPPEND", ReadAsParameter},
    {"HANDLECOLLISIONS", ReadAsParameter, Use::kOnceInMap},
    {"NOHANDLECOLLISIONS", ReadAsParameter},
    {"SQLEXEC", ReadLookup},
    {"EVENTACTIONS", ReadEvents, Use::kOnce},
    {"REPERROR", ReadErrorRule, Use::kRepeatedlyInMap},
    {"COMPARECOLS", ReadComparedColumns, Use::kOnceInMap},
    {"RESOLVECONFLICT", ReadResolutions, Use::kRepeatedlyInMap},
    {"MAPEXCEPTION", ReadExceptionMap, Use::kOnceInMap},
    {"EXCEPTIONSONLY", nullptr, Use::kOnceInMap},
    {"THREAD", ReadThreading, Use::kOnceInMap},
    {"THREADRANGE", ReadThreading, Use::kOnceInMap},
    {"COORDINATED", ReadThreading, Use::kOnceInMap},

    {"FETCHBEFOREFILTER", RefuseWord},
    {"MAPINVISIBLECOLUMNS", RefuseWord},
    {"NOMAPINVISIBLECOLUMNS", RefuseWord},
    {"MAPALLCOLUMNS", RefuseWord},
    {"NOMAPALLCOLUMNS", RefuseWord},
    {"DEF", RefuseWithValue},
    {"TARGETDEF", RefuseWithValue},
    {"EXITPARAM", RefuseWithValue},
    {"CHARSET", RefuseWithValue},
    {"ATTRCHARSET", RefuseWithBrackets},
    {"COLCHARSET", RefuseWithBrackets},
    {"FETCHCOLS", RefuseWithBrackets},
    {"FETCHCOLSEXCEPT", RefuseWithBrackets},
    {"FETCHMODCOLS", RefuseWithBrackets},
    {"FETCHMODCOLSEXCEPT", RefuseWithBrackets},
    {"PARTITIONOBJID", RefuseWithBrackets},
});

const Option* FindOption(const Token& token) {
  const auto* const found = std::ranges::find_if(
      kOptions, [&](const Option& option) { return IsKeyword(token, option.name); });
  return found == kOptions.end() ? nullptr : found;
}

Error UnknownOption(const Cursor& statement, const Token& keyword) {
  if (IsOneOf(statement.Peek(), "TABLE MAP") && IsOneOf(keyword, "TABLE MAP")) {
    return MissingSemicolon(keyword);
  }
  std::vector<std::string_view> names;
  names.reserve(kOptions.size());
  for (const Option& option : kOptions) {
    names.push_back(option.name);
  }
  return statement.UnknownOption(names);
}

void CheckUse(const Option& option, bool is_map, bool is_repeated, const Location& where) {
  if (is_map ? option.use == Use::kOnceInTable : option.IsOnlyForMap()) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("{} has no meaning in {}", option.name, is_map ? "MAP" : "TABLE"),
                is_map ? "move it to the Extract's TABLE; a MAP chooses columns with COLMAP"
                       : "move it to the Replicat's MAP",
                where);
  }
  if (is_repeated && option.use != Use::kRepeatedly && option.use != Use::kRepeatedlyInMap) {
    throw Error(ErrorCode::kInvalidInput, fmt::format("{} is given twice", option.name),
                "remove one of the two, or write a second statement", where);
  }
}

// Reads to the end of the statement, or to the bracket that closes MAPEXCEPTION.
GivenOptions ReadOptions(const Clause& whole) {
  Cursor& statement = whole.statement;
  GivenOptions given;
  while (!statement.AtEnd() && !IsSymbol(statement.Peek(), ')')) {
    const Option* const option = FindOption(statement.Peek());
    if (option == nullptr) {
      throw UnknownOption(statement, whole.keyword);
    }
    const Token& keyword = statement.Take();
    CheckUse(*option, !IsKeyword(whole.keyword, "TABLE"),
             !given.emplace(option->name, keyword.where).second, keyword.where);
    // At once, so that MAPEXCEPTION never nests.
    if (IsKeyword(whole.keyword, "MAPEXCEPTION")) {
      RefuseInExceptionMap(given);
    }
    if (option->read != nullptr) {
      option->read({keyword, statement, whole.rule, whole.draft});
    }
  }
  LinkLookups(whole.rule, whole.draft);
  return given;
}

void ReadExceptionMap(const Clause& clause) {
  clause.statement.ExpectSymbol('(', "write MAPEXCEPTION (TARGET schema.table, ...)");
  TableRule map{.source = clause.rule.source, .toggles = clause.draft.toggles};
  const GivenOptions given = ReadOptions({clause.keyword, clause.statement, map, clause.draft});
  clause.statement.ExpectSymbol(')', "add the missing )");
  clause.rule.exception_map = AsExceptionMap(std::move(map), given, clause.keyword.where);
}

}  // namespace

void ReadTableRule(Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  TableRule rule{.source = ParseTablePattern(statement, draft.unbuilt),
                 .toggles = draft.toggles,
                 .error_rules = draft.error_rules,
                 .trail = draft.trail};
  const GivenOptions given = ReadOptions({keyword, statement, rule, draft});
  CheckPlace(keyword, given, draft);
  if (given.contains("EXCEPTIONSONLY")) {
    draft.exception_statements.push_back(
        {AsExceptionMap(std::move(rule), given, keyword.where), draft.group.rules.size()});
    return;
  }
  if (rule.toggles.pass_through) {
    CheckPassThrough(rule, given, draft);
  }
  draft.group.rules.push_back(std::move(rule));
}

bool IsTableOption(const Token& token) {
  return FindOption(token) != nullptr;
}

std::optional<Parameter> DescribeTableOption(const Token& token) {
  const Option* const option = FindOption(token);
  if (option == nullptr) {
    return std::nullopt;
  }
  Parameter described{option->name, kGroupFiles, Support::kBuilt, "An option of TABLE and MAP"};
  if (option->use == Use::kOnceInTable) {
    described = {option->name, kExtractFile, Support::kBuilt, "An option of TABLE"};
  } else if (option->IsOnlyForMap()) {
    described = {option->name, kReplicatFile, Support::kBuilt, "An option of MAP"};
  }
  if (option->read == RefuseWord || option->read == RefuseWithValue ||
      option->read == RefuseWithBrackets) {
    described.support = Support::kNotBuilt;
  }
  return described;
}

}  // namespace trailgate
