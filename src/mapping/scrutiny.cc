#include "mapping/scrutiny.h"

#include <algorithm>

#include "params/error_numbers.h"

namespace trailgate {
namespace {

bool GoesOnWithoutChange(const ErrorRule& rule) {
  using enum ErrorRule::Response;
  return rule.response != kAbend && rule.response != kRetryOperation &&
         rule.response != kTransactionAbort;
}

bool CoversValues(const ErrorRule& rule) {
  const std::string_view state = SqlStateOfNumber(rule.error).value_or(rule.error);
  return GoesOnWithoutChange(rule) && state != "23505" && state != "02000";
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
