#include "params/table_clauses.h"

#include <fmt/core.h>

#include <limits>
#include <unordered_set>
#include <utility>

#include "params/conflict_statements.h"
#include "params/options.h"
#include "syntax/names.h"

namespace trailgate {
namespace {

constexpr std::string_view kOperations = "INSERT UPDATE DELETE";

class AssignmentList {
 public:
  explicit AssignmentList(std::string remedy) : remedy_(std::move(remedy)) {}

  void ParseNext(Cursor& statement, Draft& draft) {
    Assignment assignment{.where = statement.Peek().where};
    assignment.name = ParseColumnName(statement);
    if (!statement.AcceptSymbol('=')) {
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("{} is not followed by =", ToString(assignment.name)), remedy_,
                  assignment.where);
    }
    assignment.value = ParseChecked(statement, draft);
    if (!names_.insert(Folded(assignment.name)).second) {
      draft.Report({ErrorCode::kInvalidInput,
                    fmt::format("{} is given a value twice", ToString(assignment.name)),
                    "remove one of the two", assignment.where});
    }
    assignments_.push_back(std::move(assignment));
  }

  std::vector<Assignment> Take() { return std::move(assignments_); }

 private:
  std::string remedy_;
  std::unordered_set<std::string> names_;
  std::vector<Assignment> assignments_;
};

// A column may be called IGNORE, but then no word other than AND or OR follows it.
bool AcceptBeforeOperation(Cursor& statement, std::string_view keyword) {
  const Token& next = statement.Peek(1);
  return next.kind == TokenKind::kWord && !IsOneOf(next, "AND OR") && statement.Accept(keyword);
}

std::int64_t TakeErrorNumber(Cursor& statement) {
  const bool negative = statement.AcceptSymbol('-');
  const auto number = static_cast<std::int64_t>(
      statement.TakeNumber("an error number", 0, std::numeric_limits<std::int32_t>::max()));
  return negative ? -number : number;
}

}  // namespace

ColumnMap ParseColumnMap(Cursor& statement, Draft& draft) {
  const std::string remedy = "write COLMAP (USEDEFAULTS, target_column = expression, ...)";
  statement.ExpectSymbol('(', remedy);
  ColumnMap map;
  AssignmentList list(remedy);
  do {
    const Location where = statement.Peek().where;
    if (AcceptBareKeyword(statement, "USEDEFAULTS")) {
      map.use_defaults = true;
    } else if (AcceptBareKeyword(statement, "BINARYINPUT")) {
      draft.Report(NotBuilt("BINARYINPUT", where));
    } else {
      list.ParseNext(statement, draft);
    }
  } while (!AcceptClosingBracket(statement));
  map.assignments = list.Take();
  return map;
}

std::vector<Assignment> ParseTokens(Cursor& statement, Draft& draft) {
  const std::string remedy = "write TOKENS (name = expression, ...)";
  statement.ExpectSymbol('(', remedy);
  AssignmentList list(remedy);
  do {
    list.ParseNext(statement, draft);
  } while (!AcceptClosingBracket(statement));
  return list.Take();
}

Filter ParseWhere(Cursor& statement, Draft& draft) {
  statement.ExpectSymbol('(', "put the condition in brackets: WHERE (amount > 0)");
  Filter filter{.condition = ParseChecked(statement, draft)};
  statement.ExpectSymbol(')', "join conditions with AND or OR");
  return filter;
}

Filter ParseFilter(Cursor& statement, Draft& draft) {
  const Location where = statement.Peek().where;
  const std::string remedy = "write FILTER ([ON UPDATE, ...] condition [, RAISEERROR number])";
  statement.ExpectSymbol('(', remedy);
  Filter filter;
  bool has_condition = false;
  bool has_operations = false;
  while (!AcceptClosingBracket(statement)) {
    if (AcceptBeforeOperation(statement, "ON")) {
      if (!std::exchange(has_operations, true)) {
        filter.tested = {false, false, false};
      }
      TakeOperation(statement, filter.tested) = true;
    } else if (AcceptBeforeOperation(statement, "IGNORE")) {
      has_operations = true;
      TakeOperation(statement, filter.tested) = false;
    } else if (statement.Accept("RAISEERROR")) {
      filter.raise_error = TakeErrorNumber(statement);
    } else if (has_operations && IsOneOf(statement.Peek(), kOperations)) {
      throw statement.Unexpected("ON or IGNORE", "repeat the word: ON UPDATE, ON DELETE");
    } else if (!std::exchange(has_condition, true)) {
      filter.condition = ParseChecked(statement, draft);
    } else {
      throw statement.Unexpected("\")\"", "join conditions with AND or OR");
    }
  }
  if (!has_condition) {
    throw Error(ErrorCode::kInvalidInput, "this FILTER has no condition", remedy, where);
  }
  return filter;
}

void ParseBeforeColumns(Cursor& statement, Toggles& toggles) {
  const ColumnChoices choices = ParseColumnChoices(statement, "GETBEFORECOLS");
  toggles.get_update_befores |= choices.on_update && !choices.on_update->IsKeyAlone();
  toggles.whole_deletes |= choices.on_delete && !choices.on_delete->IsKeyAlone();
}

}  // namespace trailgate
