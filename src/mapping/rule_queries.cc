#include "mapping/rule_queries.h"

#include <algorithm>
#include <functional>

#include "base/text.h"

namespace trailgate {
namespace {

bool AnyPart(const Expression& whole, const std::function<bool(const Expression&)>& test) {
  std::vector<const Expression*> pending = {&whole};
  while (!pending.empty()) {
    const Expression& part = *pending.back();
    pending.pop_back();
    if (test(part)) {
      return true;
    }
    for (const Expression& operand : part.operands) {
      pending.push_back(&operand);
    }
  }
  return false;
}

}  // namespace

std::vector<const Expression*> ExpressionsOf(const TableRule& rule) {
  std::vector<const Expression*> expressions;
  expressions.reserve(rule.filters.size() + rule.tokens.size());
  for (const Filter& filter : rule.filters) {
    expressions.push_back(&filter.condition);
  }
  for (const Assignment& token : rule.tokens) {
    expressions.push_back(&token.value);
  }
  if (rule.column_map) {
    for (const Assignment& assignment : rule.column_map->assignments) {
      expressions.push_back(&assignment.value);
    }
  }
  for (const Lookup& lookup : rule.lookups) {
    for (const Lookup::Parameter& parameter : lookup.parameters) {
      expressions.push_back(&parameter.value);
    }
  }
  if (rule.events) {
    for (const EventActions::Shell& shell : rule.events->shells) {
      for (const EventActions::Shell::Variable& variable : shell.variables) {
        expressions.push_back(&variable.value);
      }
    }
  }
  return expressions;
}

bool IsPlain(const TableRule& rule) {
  const Toggles& toggles = rule.toggles;
  return ExpressionsOf(rule).empty() && rule.key_columns.empty() && rule.only_columns.empty() &&
         rule.except_columns.empty() && !toggles.get_update_befores && !toggles.whole_updates &&
         !toggles.whole_deletes && rule.lookups.empty() && !rule.events &&
         rule.exception_map == nullptr && !rule.conflicts;
}

bool KeepsInserts(const TableRule& rule, const GroupSettings& settings) {
  const Toggles& toggles = rule.toggles;
  const bool changes_text = toggles.trim_spaces.has_value() || toggles.trim_var_spaces ||
                            toggles.spaces_to_null || settings.bad_characters || settings.bad_dates;
  const bool maps_columns = (rule.column_map && (!rule.column_map->use_defaults ||
                                                 !rule.column_map->assignments.empty())) ||
                            toggles.column_matching != nullptr || !rule.only_columns.empty() ||
                            !rule.except_columns.empty() || !settings.target_definitions.empty();
  return !changes_text && !maps_columns && rule.filters.empty() && rule.lookups.empty() &&
         !SkipsRecords(rule) && toggles.operations.inserts && !toggles.update_inserts;
}

bool ComputesFromColumns(const TableRule& rule) {
  const auto may_be_column = [](const Expression& part) {
    return part.kind == Expression::Kind::kName || part.kind == Expression::Kind::kDoubleQuoted;
  };
  const auto reads_column = [&](const Assignment& one) {
    return AnyPart(one.value, may_be_column);
  };
  return !rule.filters.empty() ||
         (rule.column_map && std::ranges::any_of(rule.column_map->assignments, reads_column));
}

bool KeepsHistory(const TableRule& rule) {
  return rule.toggles.insert_all_records ||
         (rule.toggles.insert_updates && rule.toggles.insert_deletes);
}

bool KeepsNoOtherRows(const TableRule& rule) {
  const Toggles& toggles = rule.toggles;
  const auto tests_all = [](const Filter& filter) { return filter.tested == OperationSet(); };
  return toggles.operations == OperationSet() && toggles.truncates != TruncatePolicy::kIgnore &&
         !toggles.update_deletes && !toggles.insert_deletes && !toggles.insert_updates &&
         std::ranges::all_of(rule.filters, tests_all);
}

bool HasWildcardTarget(const TableRule& rule) {
  return rule.target && HasWildcard(rule.target->table);
}

bool SkipsRecords(const TableRule& rule) {
  using enum EventActions::Skip;
  return rule.events && (rule.events->skip == kRecord || rule.events->skip == kTransaction);
}

bool Mentions(const Expression& expression, std::string_view word) {
  return AnyPart(expression, [&](const Expression& part) {
    return part.kind != Expression::Kind::kName && EqualsIgnoreCase(part.text, word);
  });
}

bool Mentions(const TableRule& rule, std::string_view word) {
  return std::ranges::any_of(ExpressionsOf(rule), [&](const Expression* expression) {
    return Mentions(*expression, word);
  });
}

bool TestsAbsence(const Expression& expression) {
  return AnyPart(expression, [](const Expression& part) {
    return EqualsIgnoreCase(part.text, "MISSING") || EqualsIgnoreCase(part.text, "PRESENT") ||
           EqualsIgnoreCase(part.text, "ABSENT");
  });
}

bool IsRepeatable(const Expression& expression) {
  return !AnyPart(expression, [](const Expression& part) {
    if (part.kind != Expression::Kind::kCall) {
      return false;
    }
    if (part.text == "GETENV") {
      return !Mentions(part, "OSVARIABLE") && !Mentions(part, "TABLENAME");
    }
    return part.text == "DATENOW" || part.text == "TOKEN" || part.text == "AFTER" ||
           part.text.starts_with("BEFORE");
  });
}

}  // namespace trailgate
