#include <fmt/core.h>

#include <algorithm>

#include "copy/verify/shape.h"
#include "mapping/target_names.h"

namespace trailgate::verify {
namespace {

bool HasRangeFilter(const TableRule& rule) {
  return std::ranges::any_of(
      rule.filters, [](const Filter& filter) { return Mentions(filter.condition, "RANGE"); });
}

bool ReadsSameSource(const Feed& feed, const GroupSettings& rival) {
  const std::optional<Group> group = FindGroup(rival.name);
  if (!group) {
    return false;
  }
  const std::optional<Group> writer = FindWriter(group->trail);
  return SameTrail(group->trail, feed.replicat.group.trail) ||
         (writer && !feed.upstream.empty() && writer->name == feed.upstream.back().group.name);
}

// @RANGE hashes text, so the target must give back just the text that it was given.
bool KeepsText(const ColumnType& from, const ColumnType& to) {
  const bool takes_any = to.logical == LogicalType::kOther || to.logical == from.logical;
  return from == to || (takes_any && !from.padded && !to.padded &&
                        (from.logical == LogicalType::kInteger ||
                         from.logical == LogicalType::kText || from.logical == LogicalType::kUuid));
}

OwnRange RangeOf(const Feed& feed, const TableMap& map, const Subject& subject) {
  OwnRange range{static_cast<std::size_t>(&map.Rule() - feed.replicat.settings.rules.data())};
  range.places.resize(map.Source().columns.size());
  for (std::size_t index = 0; index < map.Columns().sources.size(); ++index) {
    const ColumnSource& source = map.Columns().sources[index];
    if (source.expression == nullptr && KeepsText(source.type, map.Layout().ColumnAt(index).type)) {
      range.places[source.inputs.front()] = PlaceOf(subject, map.Layout().columns[index].index);
    }
  }
  return range;
}

// Whether a target row has all that the filter reads.
bool CanBeAsked(const TableMap& map, const OwnRange& range) {
  RuleScope scope(map.Scope().Context(), map.Rule(), map.Source());
  for (const Filter& filter : map.Rule().filters) {
    if (Mentions(filter.condition, "RANGE")) {
      std::ignore = scope.Compile(filter.condition);
    }
  }
  return std::ranges::all_of(scope.ReadColumns(),
                             [&](std::size_t column) { return range.places[column].has_value(); });
}

}  // namespace

void AllowForRivals(const Feed& feed, std::span<const Route> routes, Subject& subject) {
  const TableMap& map = routes.front().Last();
  const ListedTable& source = map.Source().table;
  bool by_range = routes.size() == 1 && HasRangeFilter(map.Rule()) && map.Rule().lookups.empty();
  std::string other;
  for (const GroupSettings& rival : feed.rivals) {
    for (const TableRule& rule : rival.rules) {
      if (rule.target && MayFeedFromElsewhere(rule, rival.exclusions, subject.Name(), {})) {
        other = rival.name;
        by_range = by_range && HasRangeFilter(rule) && ReadsSameSource(feed, rival) &&
                   !MayFeedFromElsewhere(rule, rival.exclusions, subject.Name(), source);
      }
    }
  }
  if (by_range) {
    OwnRange range = RangeOf(feed, map, subject);
    if (CanBeAsked(map, range)) {
      subject.range = std::move(range);
      return;
    }
  }
  const auto is_ranged = [](const TableMap* stage) { return HasRangeFilter(stage->Rule()); };
  if (!other.empty()) {
    subject.caveats.has_more_rows = fmt::format("{} may write to it too", other);
  } else if (routes.size() == 1 && std::ranges::any_of(routes.front().maps, is_ranged)) {
    subject.caveats.has_more_rows = "this Replicat takes only one @RANGE of it";
  }
}

}  // namespace trailgate::verify
