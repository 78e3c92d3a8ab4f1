#include "params/exception_maps.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace trailgate {
namespace {

bool PartCovers(const Name& wide, const Name& narrow) {
  // One character cannot stand for the run that a * may be.
  const bool is_doubtful =
      wide.text.find('?') != std::string::npos && narrow.text.find('*') != std::string::npos;
  return wide.text == narrow.text || (!is_doubtful && Matches(wide, Folded(narrow)));
}

bool Covers(const TableRule& wide, const TableRule& narrow) {
  return PartCovers(wide.source.schema, narrow.source.schema) &&
         PartCovers(wide.source.table, narrow.source.table);
}

// The nearest MAP of the same source above it, or else the only one below.
TableRule* FindPartner(const ExceptionStatement& exception, std::vector<TableRule>& rules) {
  const auto is_partner = [&](const TableRule& rule) {
    return rule.target && Covers(rule, *exception.map) && Covers(*exception.map, rule);
  };
  for (std::size_t i = exception.rules_above; i-- > 0;) {
    if (is_partner(rules[i])) {
      return &rules[i];
    }
  }
  return std::ranges::count_if(rules, is_partner) == 1 ? &*std::ranges::find_if(rules, is_partner)
                                                       : nullptr;
}

// A wildcard also serves the narrower MAPs within it that have no exception map of their own.
bool AttachToCovered(const ExceptionStatement& exception, std::vector<TableRule>& rules) {
  bool covers_any = false;
  for (TableRule& rule : rules) {
    if (rule.target && Covers(*exception.map, rule) && !Covers(rule, *exception.map)) {
      covers_any = true;
      rule.exception_map = rule.exception_map ? rule.exception_map : exception.map;
    }
  }
  return covers_any;
}

// One table of a wildcard MAP gets a copy of that MAP, which wins because it names it in full.
bool AttachToCopy(const ExceptionStatement& exception, GroupSettings& group) {
  const auto is_wider = [&](const TableRule& rule) {
    return rule.target && Covers(rule, *exception.map);
  };
  if (HasWildcard(exception.map->source) || group.exclusions.spare_named_tables ||
      std::ranges::count_if(group.rules, is_wider) != 1) {
    return false;
  }
  const auto wider = std::ranges::find_if(group.rules, is_wider);
  // The original would then fire as well.
  if (wider->toggles.allow_duplicate_target_map || wider->events) {
    return false;
  }
  TableRule copy = *wider;
  copy.source = exception.map->source;
  copy.exception_map = exception.map;
  group.rules.insert(wider, std::move(copy));
  return true;
}

}  // namespace

void AttachExceptionMaps(Draft& draft) {
  const std::vector<ExceptionStatement>& exceptions = draft.exception_statements;
  std::vector<bool> has_partner(exceptions.size());
  for (std::size_t i = 0; i < exceptions.size(); ++i) {
    TableRule* const partner = FindPartner(exceptions[i], draft.group.rules);
    has_partner[i] = partner != nullptr;
    if (partner != nullptr && std::exchange(partner->exception_map, exceptions[i].map)) {
      draft.Report({ErrorCode::kInvalidInput,
                    fmt::format("the MAP on line {} has an exception map already",
                                partner->source.where.line),
                    "remove one of the two", exceptions[i].map->source.where});
    }
  }
  for (std::size_t i = 0; i < exceptions.size(); ++i) {
    const TablePattern& source = exceptions[i].map->source;
    const bool covers_any =
        HasWildcard(source) && AttachToCovered(exceptions[i], draft.group.rules);
    if (!has_partner[i] && !covers_any && !AttachToCopy(exceptions[i], draft.group)) {
      draft.Report({ErrorCode::kInvalidInput,
                    "it is not clear which MAP this EXCEPTIONSONLY statement belongs to",
                    fmt::format("put it directly below a MAP of {}", ToString(source)),
                    source.where});
    }
  }
}

}  // namespace trailgate
