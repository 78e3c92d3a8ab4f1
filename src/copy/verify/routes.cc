#include "copy/verify/routes.h"

#include <algorithm>

namespace trailgate::verify {
namespace {

// A table on its way, and how it has come so far.
struct Strand {
  const TableSchema* table = nullptr;
  Route route;
};

std::string WhyUnsteady(const ColumnSource& source) {
  if (source.written == nullptr) {
    return "";
  }
  const Expression& written = *source.written;
  if (!source.expression->Needs().lookups.empty()) {
    return "a lookup";
  }
  // It is steady for a group, but this process has an environment of its own.
  if (Mentions(written, "OSVARIABLE")) {
    return "@GETENV";
  }
  if (source.is_repeatable) {
    return "";
  }
  for (const std::string_view name : {"DATENOW", "GETENV", "TOKEN", "BEFOREAFTER", "BEFORE"}) {
    if (Mentions(written, name)) {
      return '@' + std::string(name);
    }
  }
  return "@AFTER";
}

Route Extended(const Route& before, const TableMap& map) {
  Route route = before;
  route.maps.push_back(&map);
  route.columns.clear();
  for (const ColumnSource& source : map.Columns().sources) {
    Lineage lineage{WhyUnsteady(source), source.expression != nullptr};
    for (const std::size_t input : source.inputs) {
      lineage.computed = lineage.computed || before.columns[input].computed;
      if (lineage.unsteady.empty()) {
        lineage.unsteady = before.columns[input].unsteady;
      }
    }
    route.columns.push_back(std::move(lineage));
  }
  for (const std::size_t input : map.Scope().ReadColumns()) {
    if (!map.Rule().filters.empty() && route.unsteady_filter.empty()) {
      route.unsteady_filter = before.columns[input].unsteady;
    }
  }
  return route;
}

void NoteSkipping(const TableMap& map, Route& route) {
  const std::optional<EventActions>& events = map.Rule().events;
  if (events && (events->skip != EventActions::Skip::kNone || events->discard)) {
    route.skipping.push_back(&map.Rule());
  }
}

std::vector<Strand> Through(const Stage& stage, CaptureMapping& mapping,
                            std::vector<Strand> strands) {
  std::vector<Strand> next;
  for (Strand& strand : strands) {
    const std::deque<CaptureRules::Output>& outputs = mapping.Rules().OutputsFor(*strand.table);
    for (const CaptureRules::Output& output : outputs) {
      NoteSkipping(output.map, strand.route);
    }
    for (const CaptureRules::Output& output : outputs) {
      if (output.written != nullptr && output.map.Rule().trail == stage.trail) {
        next.push_back({output.written.get(), Extended(strand.route, output.map)});
      }
    }
  }
  return next;
}

}  // namespace

RouteFinder::RouteFinder(const Feed& feed, const DatabaseFacts& source, Target& target, Log& log)
    : feed_(feed), replicat_(feed, target, log) {
  for (const Stage& stage : feed.upstream) {
    upstream_.emplace_back(stage.settings, source, log);
  }
}

std::vector<Route> RouteFinder::Find(const TableFlow& flow) {
  std::vector<Strand> strands = {
      {flow.source.get(), {.columns = std::vector<Lineage>(flow.source->columns.size())}}};
  for (std::size_t index = 0; index < upstream_.size(); ++index) {
    strands = Through(feed_.upstream[index], upstream_[index], std::move(strands));
  }
  std::vector<Route> routes;
  for (Strand& strand : strands) {
    if (strand.table->table.name != flow.captured->table.name) {
      continue;
    }
    for (const BoundMap& bound : replicat_.MapsFor(*strand.table)) {
      NoteSkipping(bound.map, strand.route);
    }
    for (const TableMap* const map : replicat_.MapsOf(*strand.table, flow.Pair())) {
      routes.push_back(Extended(strand.route, *map));
    }
  }
  return routes;
}

}  // namespace trailgate::verify
