#include "mapping/scrutiny.h"

#include <algorithm>

namespace trailgate {
namespace {

bool GoesOnWithoutChange(const ErrorRule& rule) {
  using enum ErrorRule::Response;
  return rule.response != kAbend && rule.response != kRetryOperation &&
         rule.response != kTransactionAbort;
}

bool CoversValues(const ErrorRule& rule) {
  const bool is_sql_state = rule.error.size() == 5 && rule.error != "23505";
  return GoesOnWithoutChange(rule) && (rule.error.starts_with("DEFAULT") || is_sql_state);
}

// A value that the source held fits a column of the same type.
bool MayRefuseValues(const TableMap& map) {
  const RowLayout& layout = map.Layout();
  if (layout.table->has_value_rules || !layout.computed.empty()) {
    return true;
  }
  for (std::size_t index = 0; index < layout.columns.size(); ++index) {
    const ColumnSource& source = map.Columns().sources[index];
    if (source.expression != nullptr || source.type.native != layout.ColumnAt(index).type.native) {
      return true;
    }
  }
  return false;
}

}  // namespace

Scrutiny ScrutinyOf(const TableMap& map, bool handles_collisions) {
  const std::vector<ErrorRule>& rules = map.Rule().error_rules;
  if (std::ranges::any_of(rules, CoversValues) && MayRefuseValues(map)) {
    return Scrutiny::kEveryChange;
  }
  if (std::ranges::any_of(rules, GoesOnWithoutChange) || map.Rule().toggles.override_duplicates) {
    return Scrutiny::kExistence;
  }
  return handles_collisions ? Scrutiny::kCollisions : Scrutiny::kNone;
}

}  // namespace trailgate
