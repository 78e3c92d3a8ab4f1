#include "params/conflict_statements.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "params/options.h"
#include "params/parameter.h"
#include "syntax/names.h"

namespace trailgate {
namespace {

constexpr std::string_view kResolveExample =
    "write RESOLVECONFLICT (UPDATEROWEXISTS, (DEFAULT, USEMAX (column)))";

// In the order of Conflict.
constexpr auto kMethodsOfConflict = std::to_array<std::string_view>({
    "USEMAX USEMAXEQ USEMIN USEMINEQ OVERWRITE IGNORE DISCARD",
    "USEMAX USEMAXEQ USEMIN USEMINEQ USEDELTA OVERWRITE IGNORE DISCARD",
    "OVERWRITE IGNORE DISCARD",
    "OVERWRITE IGNORE DISCARD",
    "IGNORE DISCARD",
});

ColumnChoice ParseColumnChoice(Cursor& statement) {
  using enum ColumnChoice::Kind;
  statement.SkipCommas();
  const Location where = statement.Peek().where;
  if (statement.Accept("KEYINCLUDING")) {
    return {kKeyIncluding, ParseColumnList(statement), where};
  }
  if (statement.Accept("ALLEXCLUDING")) {
    return {kAllExcluding, ParseColumnList(statement), where};
  }
  if (statement.Accept("ALL")) {
    return {kAllExcluding, {}, where};
  }
  if (statement.Accept("KEYANDMOD")) {
    return {kKeyAndModified, {}, where};
  }
  statement.Expect("KEY", "write ALL, KEY, KEYANDMOD, KEYINCLUDING (...) or ALLEXCLUDING (...)");
  return {kKeyIncluding, {}, where};
}

Conflict TakeConflict(Cursor& statement) {
  for (std::size_t index = 0; index < kConflictNames.size(); ++index) {
    if (statement.Accept(kConflictNames.at(index))) {
      return static_cast<Conflict>(index);
    }
  }
  throw statement.UnknownOption(kConflictNames);
}

Resolution::Method TakeResolutionMethod(Cursor& statement, Conflict conflict) {
  using enum Resolution::Method;
  const Token word = statement.Peek();
  const auto method = TakeChoice<Resolution::Method>(statement, {{"USEMAX", kUseMax},
                                                                 {"USEMAXEQ", kUseMax},
                                                                 {"USEMIN", kUseMin},
                                                                 {"USEMINEQ", kUseMin},
                                                                 {"USEDELTA", kUseDelta},
                                                                 {"OVERWRITE", kOverwrite},
                                                                 {"IGNORE", kIgnore},
                                                                 {"DISCARD", kDiscard}});
  const std::string_view allowed = kMethodsOfConflict.at(static_cast<std::size_t>(conflict));
  if (!IsOneOf(word, allowed)) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("{} cannot resolve {}", UpperCase(word.text), NameOfConflict(conflict)),
                fmt::format("use one of {}", allowed), word.where);
  }
  return method;
}

Resolution ParseResolution(Cursor& statement, Conflict conflict) {
  using enum Resolution::Method;
  statement.SkipCommas();
  Resolution resolution{.where = statement.Peek().where};
  statement.ExpectSymbol('(', std::string(kResolveExample));
  if (!IsSymbol(statement.Peek(1), ',') && statement.Peek(1).kind != TokenKind::kWord) {
    throw statement.Unexpected("DEFAULT or a name, and then a method",
                               std::string(kResolveExample));
  }
  statement.TakeValue("DEFAULT or a name");
  statement.SkipCommas();
  resolution.takes_ties = IsOneOf(statement.Peek(), "USEMAXEQ USEMINEQ");
  resolution.method = TakeResolutionMethod(statement, conflict);
  if (resolution.method == kUseMax || resolution.method == kUseMin) {
    statement.ExpectSymbol('(', "name the column that decides: USEMAX (column)");
    resolution.ranked_by = ParseColumnName(statement);
    statement.ExpectSymbol(')', "name just one column");
  }
  if (statement.Accept("COLS")) {
    if (conflict != Conflict::kInsertRowExists && conflict != Conflict::kUpdateRowExists) {
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("{} is about a whole row", NameOfConflict(conflict)), "remove COLS",
                  resolution.where);
    }
    resolution.columns = ParseColumnList(statement);
  }
  statement.SkipCommas();
  statement.ExpectSymbol(')', "give each resolution one method, and COLS (...) at most");
  return resolution;
}

}  // namespace

ColumnChoices ParseColumnChoices(Cursor& statement, std::string_view keyword) {
  const std::string remedy = fmt::format("write {} (ON UPDATE ALL, ON DELETE ALL)", keyword);
  statement.ExpectSymbol('(', remedy);
  ColumnChoices choices;
  do {
    statement.Expect("ON", remedy);
    const bool is_update = statement.Accept("UPDATE");
    if (!is_update) {
      statement.Expect("DELETE", remedy);
    }
    ColumnChoice choice = ParseColumnChoice(statement);
    std::optional<ColumnChoice>& place = is_update ? choices.on_update : choices.on_delete;
    if (place && keyword == "COMPARECOLS") {
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("ON {} is given twice", is_update ? "UPDATE" : "DELETE"),
                  "remove one of the two", choice.where);
    }
    if (!place || !choice.IsKeyAlone()) {
      place = std::move(choice);
    }
  } while (!AcceptClosingBracket(statement));
  return choices;
}

void ParseResolveConflict(Cursor& statement, ConflictClauses& clauses) {
  statement.ExpectSymbol('(', std::string(kResolveExample));
  const Conflict conflict = TakeConflict(statement);
  std::vector<Resolution>& known = clauses.resolutions.at(static_cast<std::size_t>(conflict));
  const auto takes_the_rest = [](const Resolution& each) { return each.columns.empty(); };
  do {
    Resolution resolution = ParseResolution(statement, conflict);
    if (takes_the_rest(resolution) && std::ranges::any_of(known, takes_the_rest)) {
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("{} has two resolutions without COLS", NameOfConflict(conflict)),
                  "remove one, or say which columns it is for with COLS (...)", resolution.where);
    }
    known.push_back(std::move(resolution));
  } while (!AcceptClosingBracket(statement));
}

}  // namespace trailgate
