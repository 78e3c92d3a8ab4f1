#include "params/table_rule.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "base/text.h"
#include "params/parameter.h"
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

// Quotes inside SQL text are often left undoubled, so it runs to the last quote on its line.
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

enum class Use : std::uint8_t { kOnce, kOnceInTable, kOnceInMap, kRepeatedly };

struct Option {
  std::string_view name;
  void (*read)(const Clause& clause) = nullptr;
  Use use = Use::kRepeatedly;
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
    {"INSERTALLRECORDS", ReadAsParameter, Use::kOnceInMap},
    {"NOINSERTALLRECORDS", ReadAsParameter, Use::kOnceInMap},
    {"TRIMSPACES", ReadAsParameter},
    {"NOTRIMSPACES", ReadAsParameter},
    {"TRIMVARSPACES", ReadAsParameter},
    {"NOTRIMVARSPACES", ReadAsParameter},
    {"INSERTAPPEND", ReadAsParameter},
    {"NOINSERTAPPEND", ReadAsParameter},
    {"NOHANDLECOLLISIONS", ReadAsParameter},

    {"COORDINATED", RefuseWord},
    {"EXCEPTIONSONLY", RefuseWord},
    {"FETCHBEFOREFILTER", RefuseWord},
    {"HANDLECOLLISIONS", RefuseWord},
    {"MAPINVISIBLECOLUMNS", RefuseWord},
    {"NOMAPINVISIBLECOLUMNS", RefuseWord},
    {"MAPALLCOLUMNS", RefuseWord},
    {"NOMAPALLCOLUMNS", RefuseWord},
    {"DEF", RefuseWithValue},
    {"TARGETDEF", RefuseWithValue},
    {"EXITPARAM", RefuseWithValue},
    {"SQLPREDICATE", RefuseWithValue},
    {"CHARSET", RefuseWithValue},
    {"ATTRCHARSET", RefuseWithBrackets},
    {"COLCHARSET", RefuseWithBrackets},
    {"COMPARECOLS", RefuseWithBrackets},
    {"EVENTACTIONS", RefuseWithBrackets},
    {"FETCHCOLS", RefuseWithBrackets},
    {"FETCHCOLSEXCEPT", RefuseWithBrackets},
    {"FETCHMODCOLS", RefuseWithBrackets},
    {"FETCHMODCOLSEXCEPT", RefuseWithBrackets},
    {"MAPEXCEPTION", RefuseWithBrackets},
    {"PARTITIONOBJID", RefuseWithBrackets},
    {"REPERROR", RefuseWithBrackets},
    {"RESOLVECONFLICT", RefuseWithBrackets},
    {"SQLEXEC", RefuseWithBrackets},
    {"THREAD", RefuseWithBrackets},
    {"THREADRANGE", RefuseWithBrackets},
});

const Option* FindOption(const Token& token) {
  const auto* const found = std::ranges::find_if(
      kOptions, [&](const Option& option) { return IsKeyword(token, option.name); });
  return found == kOptions.end() ? nullptr : found;
}

Error UnknownOption(const Cursor& statement, const Token& keyword) {
  if (IsOneOf(statement.Peek(), "TABLE MAP")) {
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
  if (option.use == (is_map ? Use::kOnceInTable : Use::kOnceInMap)) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("{} has no meaning in {}", option.name, is_map ? "MAP" : "TABLE"),
                is_map ? "move it to the Extract's TABLE; a MAP chooses columns with COLMAP"
                       : "move it to the Replicat's MAP",
                where);
  }
  if (is_repeated && option.use != Use::kRepeatedly) {
    throw Error(ErrorCode::kInvalidInput, fmt::format("{} is given twice", option.name),
                "remove one of the two, or write a second statement", where);
  }
}

// GoldenGate allows each statement in the other kind of group, for events and for DDL.
void CheckPlace(const Token& keyword, const TableRule& rule, bool has_events, Draft& draft) {
  const bool is_map = IsKeyword(keyword, "MAP");
  if (is_map && draft.kinds == kExtractFile) {
    throw Error(ErrorCode::kNotSupported, "MAP is not supported in an Extract",
                "write TABLE source, TARGET target;", keyword.where);
  }
  if (!is_map && draft.kinds == kReplicatFile && !has_events) {
    throw Error(ErrorCode::kInvalidInput, "TABLE has no meaning in a Replicat",
                "write MAP schema.table, TARGET schema.table;", keyword.where);
  }
  if (!rule.target && (is_map || rule.column_map) && !has_events) {
    throw Error(ErrorCode::kInvalidInput,
                is_map ? "this MAP has no TARGET" : "this TABLE has a COLMAP, but no TARGET",
                fmt::format("write {} schema.table, TARGET schema.table", UpperCase(keyword.text)),
                keyword.where);
  }
}

}  // namespace

void ReadTableRule(Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  TableRule rule{.source = ParseTablePattern(statement, draft.unbuilt),
                 .toggles = draft.toggles,
                 .trail = draft.trail};
  std::set<std::string_view> given;
  while (!statement.AtEnd()) {
    const Option* const option = FindOption(statement.Peek());
    if (option == nullptr) {
      throw UnknownOption(statement, keyword);
    }
    CheckUse(*option, IsKeyword(keyword, "MAP"), !given.insert(option->name).second,
             statement.Peek().where);
    option->read({statement.Take(), statement, rule, draft});
  }
  CheckPlace(keyword, rule, given.contains("EVENTACTIONS"), draft);
  draft.group.rules.push_back(std::move(rule));
}

bool IsTableOption(const Token& token) {
  return FindOption(token) != nullptr;
}

}  // namespace trailgate
