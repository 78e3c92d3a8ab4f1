#include "mapping/routing.h"

#include <fmt/core.h>

#include <algorithm>

#include "mapping/rule_queries.h"
#include "mapping/target_names.h"

namespace trailgate {
namespace {

// Nothing that it says about its rows would be lost if another statement took them.
bool IsOnlyAboutEvents(const TableRule& rule) {
  return rule.events && !rule.column_map && rule.only_columns.empty() &&
         rule.except_columns.empty() && rule.tokens.empty() && rule.key_columns.empty();
}

// Each reads rows of its own for a load, so neither stands in for the other.
bool AreDistinctParts(const TableRule& left, const TableRule& right) {
  return !left.predicate.empty() && !right.predicate.empty() && left.predicate != right.predicate &&
         HasWildcard(left.source) == HasWildcard(right.source);
}

std::string WhyOverlapIsFed(const GroupSettings& settings, std::span<const GroupSettings> rivals,
                            const ListedTable& source, const OverlappingTable& table) {
  const auto say = [&](const TableRule& rule) {
    return fmt::format("the MAP at {} may feed it other rows through {}",
                       ToString(rule.source.where), ToString(table.name));
  };
  const auto feeds = table.is_fed ? MayFeedFromElsewhere : FeedsByName;
  for (const TableRule& rule : settings.rules) {
    if (rule.target && feeds(rule, settings.exclusions, table.name, source)) {
      return say(rule);
    }
  }
  for (const GroupSettings& rival : rivals) {
    for (const TableRule& rule : rival.rules) {
      if (FeedsByName(rule, rival.exclusions, table.name, std::nullopt)) {
        return say(rule);
      }
    }
  }
  return "";
}

}  // namespace

bool FeedsByName(const TableRule& rule, const Exclusions& exclusions, const TableName& target,
                 const std::optional<ListedTable>& source) {
  if (!rule.target || (HasWildcard(rule.source.table) && HasWildcard(rule.target->table))) {
    return false;
  }
  // Such a statement stays behind when its table is attached on both sides.
  const bool names_its_twin = source && Matches(rule.source, {{source->name.schema, target.name},
                                                              source->in_default_schema});
  return !names_its_twin && MayFeedFromElsewhere(rule, exclusions, target, source);
}

std::string WhyNotAMirror(const GroupSettings& settings, std::span<const GroupSettings> rivals,
                          const Route& route, const ListedTable& source,
                          std::span<const OverlappingTable> overlapping) {
  const Toggles& toggles = route.rule->toggles;
  if (toggles.insert_updates || toggles.insert_deletes || toggles.update_deletes ||
      toggles.update_inserts) {
    return "it is not a plain mirror";
  }
  for (const Filter& filter : route.rule->filters) {
    const bool singles_out_deletes = filter.tested.deletes && filter.tested != OperationSet();
    if (singles_out_deletes || Mentions(filter.condition, "OPTYPE") ||
        Mentions(filter.condition, "TK_OPTYPE")) {
      return "a filter may keep deleted rows";
    }
  }
  const bool is_replicat = settings.kind == GroupKind::kReplicat;
  if (is_replicat && Mentions(*route.rule, "RANGE")) {
    return "other Replicats fill its other ranges";
  }
  for (const TableRule& rule : settings.rules) {
    if (rule.trail == route.rule->trail && (rule.target || (!is_replicat && route.rule->target)) &&
        MayFeedFromElsewhere(rule, settings.exclusions, route.target, source)) {
      return fmt::format("the statement at {} may feed it other rows", ToString(rule.source.where));
    }
  }
  for (const GroupSettings& rival : rivals) {
    for (const TableRule& rule : rival.rules) {
      if (rule.target && MayFeedFromElsewhere(rule, rival.exclusions, route.target, std::nullopt)) {
        return fmt::format("the MAP at {} may feed it other rows", ToString(rule.source.where));
      }
    }
  }
  for (const OverlappingTable& table : overlapping) {
    if (std::string why = WhyOverlapIsFed(settings, rivals, source, table); !why.empty()) {
      return why;
    }
  }
  return "";
}

std::vector<Route> RoutesFor(const GroupSettings& settings, const ListedTable& source,
                             const std::function<TableName(const TableRule&)>& target_of,
                             Log& log) {
  std::vector<Route> routes;
  for (const TableRule& rule : settings.rules) {
    if (!settings.exclusions.Admit(rule.source, source)) {
      continue;
    }
    if (settings.kind == GroupKind::kReplicat && !rule.target) {
      routes.push_back({.rule = &rule, .only_events = true});
      continue;
    }
    Route route{&rule, target_of(rule)};
    const auto twin = std::ranges::find_if(routes, [&](const Route& other) {
      return !other.only_events && other.target == route.target &&
             other.rule->trail == rule.trail && !AreDistinctParts(*other.rule, rule);
    });
    if (twin == routes.end() || rule.toggles.allow_duplicate_target_map) {
      routes.push_back(std::move(route));
    } else if (IsOnlyAboutEvents(rule) || IsOnlyAboutEvents(*twin->rule)) {
      (IsOnlyAboutEvents(rule) ? route : *twin).only_events = true;
      routes.push_back(std::move(route));
    } else if (HasWildcard(twin->rule->source) && !HasWildcard(rule.source)) {
      twin->rule = &rule;
    } else if (HasWildcard(twin->rule->source) == HasWildcard(rule.source)) {
      log.Warning(
          fmt::format("{}: an earlier statement already takes {} to {}, so this one is "
                      "ignored. Write ALLOWDUPTARGETMAP above it to use both.",
                      ToString(rule.source.where), ToString(source.name), ToString(route.target)));
    }
  }
  std::ranges::sort(routes, [](const Route& left, const Route& right) {
    return left.only_events != right.only_events ? left.only_events : left.rule < right.rule;
  });
  return routes;
}

bool KeepsTruncatedRows(const TableRule& rule) {
  const Toggles& toggles = rule.toggles;
  return toggles.truncates == TruncatePolicy::kUnstated ? !toggles.operations.deletes
                                                        : toggles.truncates != TruncatePolicy::kGet;
}

bool FollowsTruncate(const GroupSettings& settings, std::span<const GroupSettings> rivals,
                     const Route& route, const ListedTable& source,
                     std::span<const OverlappingTable> overlapping) {
  if (KeepsTruncatedRows(*route.rule)) {
    return false;
  }
  if (route.rule->toggles.truncates == TruncatePolicy::kGet) {
    return true;
  }
  const std::string doubt = WhyNotAMirror(settings, rivals, route, source, overlapping);
  if (!doubt.empty()) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("{} was truncated, but its target {} may hold more: {}",
                            ToString(source.name), ToString(route.target), doubt),
                "write GETTRUNCATES above this statement to empty the target, or IGNORETRUNCATES "
                "to keep its rows",
                route.rule->source.where);
  }
  return true;
}

}  // namespace trailgate
