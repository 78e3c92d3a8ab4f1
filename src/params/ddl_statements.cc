#include "params/ddl_statements.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "params/ddl_clauses.h"
#include "params/error_numbers.h"
#include "params/error_statements.h"
#include "params/options.h"
#include "syntax/escapes.h"

namespace trailgate {
namespace {

constexpr std::uint32_t kUsualDdlRetries = 3;
constexpr std::chrono::seconds kUsualDdlDelay{1};
constexpr std::uint64_t kLongestDdlDelay = 86'400;

// The numbers that Oracle and MySQL have for a failure of DDL, by SQLSTATE.
constexpr auto kDdlErrorNumbers = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"42P01", "942 4043 1051 1146"},
    {"42P07", "955 1408 1050 1061"},
    {"42701", "957 1430 1060"},
    {"42703", "904 1054 1072 1091"},
    {"42704", "1418 2441 2443 4043 1091"},
    {"42710", "2264 2275 1826"},
    {"42P16", "2260 1068"},
    {"42501", "1031 1142"},
    {"3F000", "1435 1918 1049"},
    {"2BP01", "2449 3730"},
    {"23502", "1758 2296 1138"},
    {"23505", "2299 2437"},
    {"23503", "2298"},
    {"23514", "2293"},
});

std::vector<std::string> StatesMeantBy(const ErrorName& name) {
  const std::string_view code = name.code;
  const std::string_view number = code.substr(std::min(code.find_first_not_of('0'), code.size()));
  std::vector<std::string> states;
  for (const auto& [state, numbers] : kDdlErrorNumbers) {
    if (std::ranges::count(SplitKeywords(numbers), number) > 0) {
      states.emplace_back(state);
    }
  }
  if (const std::optional<std::string_view> state = SqlStateOfNumber(number)) {
    states.emplace_back(*state);
  }
  if (code.size() == 5 && !name.is_oracles) {
    states.emplace_back(code);
  }
  return states;
}

void RefuseDdlEvents(const DdlFilter& filter) {
  for (const DdlClause& clause : filter) {
    if (clause.events) {
      throw Error(ErrorCode::kInvalidInput, "EVENTACTIONS cannot be used in this statement",
                  "move it to a clause of the DDL parameter", clause.events->where);
    }
  }
}

void TakeDdlErrorOption(Cursor& statement, DdlErrorRule& rule, Draft& draft) {
  const Location where = statement.Peek().where;
  if (statement.Accept("RETRYOP")) {
    rule.retries = rule.retries == 0 ? kUsualDdlRetries : rule.retries;
  } else if (statement.Accept("MAXRETRIES")) {
    rule.retries =
        static_cast<std::uint32_t>(statement.TakeNumber("a number of retries", 0, INT32_MAX));
  } else if (statement.Accept("RETRYDELAY")) {
    rule.retry_delay =
        std::chrono::seconds(statement.TakeNumber("a number of seconds", 0, kLongestDdlDelay));
  } else if (statement.Accept("IGNOREMISSINGOBJECTS")) {
    draft.Report({ErrorCode::kNotSupported,
                  "IGNOREMISSINGOBJECTS is not supported, as it would lose rows unseen",
                  "remove it, and name the tables that the target lacks with MAPEXCLUDE", where});
  } else if (!statement.Accept("ABENDONMISSINGOBJECTS")) {
    std::vector<std::string_view> options = SplitKeywords(kDdlErrorOptions);
    options.insert(options.end(), {"INCLUDE", "EXCLUDE"});
    throw statement.UnknownOption(options);
  }
}

void CheckWhatIsIncluded(const DdlFilter& filter, Draft& draft) {
  const auto works = [](const DdlClause& clause) {
    return clause.includes && !CanNeverMatch(clause);
  };
  const bool any_works = std::ranges::any_of(filter, works);
  const std::string why = "Only changes to tables, with their indexes and types, are carried";
  for (const DdlClause& clause : filter) {
    if (clause.includes && CanNeverMatch(clause) && any_works) {
      draft.NoteNoEffect("this INCLUDE", why, clause.where);
    } else if (clause.includes && !any_works) {
      draft.Report({ErrorCode::kNotSupported, "this INCLUDE would take nothing. " + why,
                    "write INCLUDE MAPPED, and make other objects on the target by hand",
                    clause.where});
    }
  }
}

// In GoldenGate a TRUNCATE may come as DDL, so such a clause is there to protect the target's rows.
void CheckExcludedTruncates(Draft& draft) {
  const auto names_it = [](const DdlClause::TextTest& test) {
    return !test.in_comments && UpperCase(test.text).starts_with("TRUNCATE");
  };
  for (const DdlClause& clause : draft.ddl.filter) {
    if (!clause.includes && !draft.SawAny({"GETTRUNCATES", "IGNORETRUNCATES"}) &&
        (clause.operation == "TRUNCATE" || std::ranges::any_of(clause.texts, names_it))) {
      draft.Report({ErrorCode::kNotSupported, "a TRUNCATE is no schema change, so it would pass",
                    "write IGNORETRUNCATES, or GETTRUNCATES, above the TABLE or MAP statements",
                    clause.where});
    }
  }
}

}  // namespace

void ReadDdl(Cursor& statement, Draft& draft) {
  const Location where = statement.Take().where;
  if (!draft.ddl.filter.empty()) {
    throw Error(ErrorCode::kInvalidInput, "this file has a DDL statement already",
                "put all INCLUDE and EXCLUDE clauses in one", where);
  }
  DdlFilter filter;
  while (AcceptDdlClause(statement, filter, draft)) {
  }
  if (!statement.AtEnd() && IsOneOf(statement.Peek(), kDdlConditions)) {
    throw statement.Unexpected("INCLUDE or EXCLUDE", "start the clause with one of the two");
  }
  if (!statement.AtEnd()) {
    std::vector<std::string_view> options = SplitKeywords(kDdlConditions);
    options.insert(options.begin(), {"INCLUDE", "EXCLUDE"});
    throw statement.UnknownOption(options);
  }
  if (filter.empty()) {
    filter.push_back({.where = where});
  } else if (std::ranges::none_of(filter, &DdlClause::includes)) {
    throw Error(ErrorCode::kInvalidInput, "this DDL statement has an EXCLUDE, but no INCLUDE",
                "write INCLUDE MAPPED before it", filter.front().where);
  }
  CheckWhatIsIncluded(filter, draft);
  draft.ddl.filter = std::move(filter);
}

void ReadDdlError(Cursor& statement, Draft& draft) {
  using enum DdlErrorRule::Action;
  DdlErrorRule rule{.where = statement.Take().where};
  while (AcceptOneOf(statement, "RESTARTSKIP SKIPTRIGGERERROR")) {
    statement.TakeNumber("a number of statements", 1, INT32_MAX);
    if (statement.AtEnd()) {
      draft.NoteNoEffect("this DDLERROR", "No schema change stops an Extract", rule.where);
      return;
    }
  }
  const ErrorName name = TakeErrorName(statement);
  rule.is_default = name.code.starts_with("DEFAULT");
  rule.states = StatesMeantBy(name);
  if (!rule.is_default && rule.states.empty()) {
    draft.Note("this error does not occur here; name its like by SQLSTATE", name.where);
  }
  std::optional<DdlErrorRule::Action> action;
  while (!statement.AtEnd()) {
    if (!action && IsOneOf(statement.Peek(), "ABEND DISCARD IGNORE")) {
      action = TakeChoice<DdlErrorRule::Action>(
          statement, {{"ABEND", kAbend}, {"DISCARD", kDiscard}, {"IGNORE", kIgnore}});
    } else if (!AcceptDdlClause(statement, rule.filter, draft)) {
      TakeDdlErrorOption(statement, rule, draft);
    }
  }
  if (!action && rule.retries == 0) {
    throw statement.Unexpected("a response", "write ABEND, DISCARD or IGNORE");
  }
  RefuseDdlEvents(rule.filter);
  rule.action = action.value_or(kAbend);
  draft.ddl.errors.push_back(std::move(rule));
}

void ReadDdlSubstitution(Cursor& statement, Draft& draft) {
  DdlSubstitution substitution{.where = statement.Take().where};
  substitution.sought = Unescaped(statement.TakeValue("a text in quotes"));
  statement.Expect("WITH", "write DDLSUBST 'text' WITH 'replacement'");
  substitution.replacement = Unescaped(
      IsQuoted(statement.Peek()) ? statement.Take() : statement.TakeValue("a text in quotes"));
  while (AcceptDdlClause(statement, substitution.filter, draft)) {
  }
  RefuseDdlEvents(substitution.filter);
  draft.ddl.substitutions.push_back(std::move(substitution));
}

void CompleteDdl(Draft& draft) {
  if (!draft.SawAny({"DDL", "DDLERROR", "DDLOPTIONS", "DDLSUBST"})) {
    return;
  }
  const bool is_extract = draft.kinds == kExtractFile;
  for (DdlErrorRule& rule : draft.ddl.errors) {
    if (is_extract) {
      draft.NoteNoEffect("this DDLERROR", "No schema change stops an Extract", rule.where);
    }
    rule.retry_delay = rule.retry_delay.value_or(
        draft.SawAny({"RETRYDELAY"}) ? draft.group.retry_delay : kUsualDdlDelay);
  }
  if (is_extract && !draft.ddl.substitutions.empty()) {
    draft.Report({ErrorCode::kNotSupported,
                  "DDLSUBST is not supported in an Extract, as the source's text is never run",
                  "move it to the Replicat", draft.ddl.substitutions.front().where});
  }
  CheckExcludedTruncates(draft);
  draft.group.ddl = std::make_shared<const DdlSettings>(std::move(draft.ddl));
}

}  // namespace trailgate
