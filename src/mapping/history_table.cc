#include "mapping/history_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "mapping/rule_queries.h"

namespace trailgate {
namespace {

// What a COLMAP can record about a change, by the word that asks for it.
struct ChangeFact {
  std::string_view word;
  LogicalType type;
  std::int32_t length = ColumnType::kUnlimited;
  std::int32_t scale = ColumnType::kUnlimited;
};

constexpr auto kChangeFacts = std::to_array<ChangeFact>({
    {"CSN", LogicalType::kInteger},
    {"LOGPOSITION", LogicalType::kInteger},
    {"BEFOREAFTERINDICATOR", LogicalType::kText, 6},
    {"LOGRBA", LogicalType::kInteger},
    {"OPTYPE", LogicalType::kText, 20},
    {"COMMITTIMESTAMP", LogicalType::kTimestamp, ColumnType::kUnlimited, 6},
});

bool IsBareFact(const Expression& value, std::string_view word) {
  return value.kind == Expression::Kind::kCall && value.text == "GETENV" && Mentions(value, word);
}

// Text can hold the result of any other expression.
ColumnType TypeOfResult(const Expression& value, const TableDefinition& source) {
  for (const ChangeFact& fact : kChangeFacts) {
    if (IsBareFact(value, fact.word)) {
      return {.logical = fact.type, .length = fact.length, .scale = fact.scale};
    }
  }
  if (value.kind == Expression::Kind::kName) {
    if (const auto column = FindName({value.text}, NamesOf(source.columns))) {
      return source.columns[*column].type;
    }
  }
  const bool is_sum = value.kind == Expression::Kind::kOperator ||
                      (value.kind == Expression::Kind::kCall && value.text == "COMPUTE");
  if (is_sum && Mentions(value, "LOGPOSITION")) {
    return {.logical = LogicalType::kInteger};
  }
  return {.logical = is_sum ? LogicalType::kDecimal : LogicalType::kText};
}

void RefuseToReplace(const Assignment& assignment, const TableDefinition& source) {
  const auto is_recorded = [&](const ChangeFact& fact) {
    return IsBareFact(assignment.value, fact.word);
  };
  if (std::ranges::any_of(kChangeFacts, is_recorded)) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("{} has a column {} of its own, which its history would lose",
                            ToString(source.name), ToString(assignment.name)),
                "give this table a history MAP of its own, with another name for the added column",
                assignment.where);
  }
}

// The CSN, the change's number and the image tell all rows apart, and rise with the changes.
void SetHistoryKey(TableDefinition& history, const TableRule& map, const ColumnMap& column_map) {
  std::vector<std::size_t> key;
  for (const std::string_view word : {"CSN", "LOGPOSITION", "BEFOREAFTERINDICATOR"}) {
    const auto assignment = std::ranges::find_if(
        column_map.assignments, [&](const Assignment& one) { return IsBareFact(one.value, word); });
    if (assignment == column_map.assignments.end()) {
      return;
    }
    key.push_back(
        RequireColumn(assignment->name, NamesOf(history.columns), history.name, map.source.where));
  }
  for (const std::size_t column : key) {
    history.columns[column].nullable = false;
  }
  history.primary_key = std::move(key);
}

}  // namespace

std::shared_ptr<const TableDefinition> HistoryDefinition(const TableDefinition& source,
                                                         const TableRule& map) {
  const std::shared_ptr<TableDefinition> history = source.Loosened();
  if (!map.column_map) {
    return history;
  }
  if (!map.column_map->use_defaults) {
    history->columns.clear();
  }
  for (const Assignment& assignment : map.column_map->assignments) {
    if (FindName(assignment.name, NamesOf(history->columns))) {
      RefuseToReplace(assignment, source);
    } else {
      history->columns.push_back(
          {.name = Folded(assignment.name), .type = TypeOfResult(assignment.value, source)});
    }
  }
  SetHistoryKey(*history, map, *map.column_map);
  return history;
}

}  // namespace trailgate
