#include "mapping/ddl_capture.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "mapping/capture_rules.h"
#include "mapping/ddl_narrowing.h"
#include "mapping/origin_filter.h"
#include "mapping/rule_queries.h"

namespace trailgate {

DdlCapture::DdlCapture(const GroupSettings& settings, const Ddl& ddl)
    : settings_(settings), ddl_(ddl) {
  if (!ddl.from_uncaptured) {
    routes_ = RoutesOf(ddl.table);
  }
  if (ddl.new_name && !ddl.to_uncaptured) {
    new_routes_ = RoutesOf(*ddl.new_name);
  }
}

std::vector<DdlCapture::Output> DdlCapture::Outputs(Log& log) const {
  if (!IsMapped()) {
    return Unmapped();
  }
  std::vector<Output> outputs;
  std::vector<Route> arrivals = new_routes_;
  for (const Route& from : routes_) {
    auto to = std::ranges::find(arrivals, from.rule, &Route::rule);
    if (to == arrivals.end()) {
      to = std::ranges::find_if(arrivals, [&](const Route& one) { return AreAlike(from, one); });
    }
    Add(&from, to == arrivals.end() ? nullptr : &*to, outputs, log);
    if (to != arrivals.end()) {
      arrivals.erase(to);
    }
  }
  for (const Route& to : arrivals) {
    Add(nullptr, &to, outputs, log);
  }
  return outputs;
}

// One for each table of each trail.
std::vector<Route> DdlCapture::RoutesOf(const ListedTable& table) const {
  SilentLog silent;
  OriginFilter origins(settings_);
  std::vector<Route> routes;
  for (const Route& route : CaptureRoutes(settings_, table, silent)) {
    const auto is_same = [&](const Route& other) {
      return other.rule->trail == route.rule->trail && other.target == route.target;
    };
    if (!route.only_events && std::ranges::none_of(routes, is_same) &&
        origins.Takes(TogglesForDdl(settings_, route.rule->toggles), ddl_.via)) {
      routes.push_back(route);
    }
  }
  return routes;
}

std::vector<DdlCapture::Output> DdlCapture::Unmapped() const {
  const bool is_left_out = !OriginFilter(settings_).Takes(TogglesForDdl(settings_, {}), ddl_.via);
  SilentLog silent;
  if (is_left_out ||
      (!ddl_.from_uncaptured && std::ranges::any_of(CaptureRoutes(settings_, ddl_.table, silent),
                                                    std::logical_not(), &Route::only_events))) {
    return {};
  }
  std::vector<Output> outputs(settings_.trails.size(), {.ddl = ddl_});
  for (std::size_t trail = 0; trail < outputs.size(); ++trail) {
    outputs[trail].trail = trail;
    outputs[trail].ddl.from_uncaptured = true;
    outputs[trail].ddl.to_uncaptured = ddl_.new_name.has_value();
  }
  return outputs;
}

bool DdlCapture::AreAlike(const Route& from, const Route& to) const {
  const auto copies = [&](const TableRule& rule) {
    return KeepsInserts(rule, settings_) && KeepsNoOtherRows(rule);
  };
  return from.rule->trail == to.rule->trail && copies(*from.rule) && copies(*to.rule);
}

void DdlCapture::Add(const Route* from, const Route* to, std::vector<Output>& outputs,
                     Log& log) const {
  using enum SchemaChange::Kind;
  const Route& route = from != nullptr ? *from : *to;
  const DdlNarrowing narrowing(settings_, *route.rule);
  if (narrowing.AddsColumns() && ddl_.CreatesTable()) {
    log.Warning(fmt::format("{} is new, but {} has other columns, so make its targets by hand.",
                            ToString(ddl_.table.name), ToString(route.target)));
    return;
  }
  Ddl written = ddl_;
  written.from_uncaptured = from == nullptr;
  written.to_uncaptured = ddl_.new_name && to == nullptr;
  if (from != nullptr) {
    written.table = ListedInTrail(ddl_.table, from->target);
    written.has_other_rows = written.has_other_rows || HasOtherRows(*from, ddl_.table);
  }
  if (to != nullptr && ddl_.new_name) {
    written.new_name = ListedInTrail(*ddl_.new_name, to->target);
    written.has_other_rows = written.has_other_rows || HasOtherRows(*to, *ddl_.new_name);
  }
  if (from != nullptr && to != nullptr && from->target == to->target) {
    std::erase_if(written.changes, [](const auto& change) { return change.kind == kRenameTable; });
    written.new_name.reset();
    written.native.clear();
    if (written.changes.empty()) {
      return;
    }
  }
  NameOthers(route, written);
  if (narrowing.Narrow(written)) {
    outputs.push_back({route.rule->trail, std::move(written)});
  }
}

void DdlCapture::NameOthers(const Route& route, Ddl& written) const {
  for (std::size_t index = 0; index < written.others.size(); ++index) {
    const ListedTable& other = ddl_.others[index];
    // A model must have the same columns in the trail, and a parent those that are pointed at.
    const auto serves = [&](const Route& theirs) {
      const DdlNarrowing narrowing(settings_, *theirs.rule);
      const auto keeps = [&](const std::string& column) { return narrowing.Keeps(column); };
      const auto is_met = [&](const SchemaChange& change) {
        if (change.other == index && change.kind == SchemaChange::Kind::kCreateLike) {
          return theirs.rule == route.rule || AreAlike(theirs, route);
        }
        return change.other != index || std::ranges::all_of(change.other_columns, keeps);
      };
      return theirs.rule->trail == route.rule->trail && std::ranges::all_of(ddl_.changes, is_met);
    };
    written.others[index] = {};
    for (const Route& theirs : other.name.name.empty() ? std::vector<Route>() : RoutesOf(other)) {
      if (serves(theirs) &&
          (written.others[index].name.name.empty() || theirs.rule == route.rule)) {
        written.others[index] = ListedInTrail(other, theirs.target);
      }
    }
  }
  for (SchemaChange& change : written.changes) {
    if (!change.other_columns.empty() && written.others.at(change.other).name.name.empty()) {
      change.other_columns.clear();
    }
  }
}

bool DdlCapture::HasOtherRows(const Route& route, const ListedTable& source) const {
  return !KeepsNoOtherRows(*route.rule) || !WhyNotAMirror(settings_, {}, route, source).empty();
}

bool IsOfUncapturedTable(const Ddl& ddl) {
  return ddl.from_uncaptured && (!ddl.new_name || ddl.to_uncaptured);
}

}  // namespace trailgate
