#include "params/lookup_links.h"

#include <span>

#include "expr/lookup_results.h"

namespace trailgate {
namespace {

// What is evaluated after all the lookups.
std::vector<const Expression*> OutputsOf(const TableRule& rule) {
  std::vector<const Expression*> outputs;
  const auto add = [&](const auto& assignments) {
    for (const auto& assignment : assignments) {
      outputs.push_back(&assignment.value);
    }
  };
  add(rule.tokens);
  if (rule.column_map) {
    add(rule.column_map->assignments);
  }
  if (rule.events) {
    for (const EventActions::Shell& shell : rule.events->shells) {
      add(shell.variables);
    }
  }
  return outputs;
}

}  // namespace

void LinkLookups(TableRule& rule, Draft& draft) {
  std::vector<std::string_view> ids;
  ids.reserve(rule.lookups.size());
  for (const Lookup& lookup : rule.lookups) {
    ids.emplace_back(lookup.id);
  }
  const auto link = [&](const Expression& expression, std::size_t visible, bool before_filter) {
    for (const Expression* const result : LookupResultsIn(expression)) {
      try {
        Lookup& lookup = rule.lookups[RequireLookup(*result, std::span(ids).first(visible))];
        lookup.before_filter = lookup.before_filter || before_filter;
      } catch (const Error& error) {
        draft.Report(error);
      }
    }
  };
  for (const Filter& filter : rule.filters) {
    link(filter.condition, ids.size(), true);
  }
  // Backwards, so that a need passes down a whole chain.
  for (std::size_t i = ids.size(); i-- > 0;) {
    for (const Lookup::Parameter& parameter : rule.lookups[i].parameters) {
      link(parameter.value, i, rule.lookups[i].before_filter);
    }
  }
  for (const Expression* const output : OutputsOf(rule)) {
    link(*output, ids.size(), false);
  }
}

}  // namespace trailgate
