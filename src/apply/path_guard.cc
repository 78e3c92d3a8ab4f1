#include "apply/path_guard.h"

#include <fmt/core.h>

#include <algorithm>

#include "params/ddl_settings.h"

#include "apply/conflict_stance.h"

namespace trailgate {
namespace {

Journey JourneyOf(const TableSchema& source, std::string_view via) {
  Journey journey = ParseJourney(via);
  const CaptureOrigin& origin = source.origin;
  journey.stops.push_back(
      {origin.site, origin.table.name.empty() ? source.table.name : origin.table});
  return journey;
}

Journey JourneyOf(const Ddl& ddl) {
  Journey journey = ParseJourney(ddl.via);
  journey.stops.push_back({ddl.site, ddl.site.empty() ? ddl.table.name : ddl.made_at.table});
  return journey;
}

Error MayBeCopy(const Journey& journey, const TableName& target) {
  return {
      ErrorCode::kInvalidInput,
      fmt::format("a change for {} comes from {}, and one of those is either the target before "
                  "a restart, or a copy of it",
                  ToString(target), DescribeStops(journey.stops)),
      "if they are two servers, restart the target with a cluster_name or server_id of its own; "
      "otherwise write IGNOREREPLICATES above that MAP"};
}

Error ReturnIsUnproven(const TableName& target) {
  return {ErrorCode::kPermissionDenied,
          fmt::format("a change for {} seems to have come from there, but it was marked in a "
                      "database where an application could do the same",
                      ToString(target)),
          "give the Replicat that writes to MySQL there GRANT CREATE, SELECT, INSERT, DELETE ON "
          "trailgate.*, and restart it; write IGNOREREPLICATES above this MAP to believe the marks "
          "that it has made so far"};
}

Error WouldReplaceOwnRows(const TableName& source, const TableName& target,
                          const std::string& replicat) {
  return {ErrorCode::kInvalidInput,
          fmt::format("{} has been sent again whole, and would replace the rows of {}, which may "
                      "have changes that have not reached it",
                      ToString(source), ToString(target)),
          fmt::format("keep the application from writing to {}, let the other direction catch up, "
                      "and run RELOAD TABLE {}, REPLICAT {}; if there is no other direction, write "
                      "GETREPLICATES above that MAP",
                      ToString(target), ToString(source), replicat)};
}

}  // namespace

PathGuard::PathGuard(const Parts& parts, Target& target)
    : parts_(parts),
      filter_(parts.settings),
      claims_(parts.key, parts.database.site),
      makes_calls_(std::ranges::any_of(parts.settings.rules, [](const TableRule& rule) {
        return !rule.lookups.empty() || rule.exception_map != nullptr;
      })) {
  if (parts.key.table.name.empty()) {
    return;
  }
  marking_ = target.StartMarking(parts.key);
  claims_.Open(target, parts.settings, parts.log);
  if (const std::optional<Error>& hindrance = marking_.hindrance) {
    parts.log.Info(fmt::format("This target is unfit for two-way replication, as {}. Remedy: {}.",
                               hindrance->Cause(), hindrance->Remedy()));
  }
}

bool PathGuard::TurnsBack(const Ddl& ddl) {
  const std::vector<Mapper::Flow> flows = FlowsOf(ddl);
  if (flows.empty()) {
    return !IsOpen(ddl, {}, JourneyOf(ddl).stops.front().table);
  }
  return std::ranges::none_of(flows, [&](const Mapper::Flow& flow) {
    return IsOpen(ddl, flow.route.rule->toggles, flow.route.target);
  });
}

bool PathGuard::Passes(const Ddl& ddl, const TableName& target) {
  return std::ranges::none_of(FlowsOf(ddl), [&](const Mapper::Flow& flow) {
    return flow.route.target == target && !IsOpen(ddl, flow.route.rule->toggles, target);
  });
}

void PathGuard::Enter(std::deque<BoundMap>& maps, const TableSchema& source, std::string_view via) {
  RunMark& mark = parts_.batch.Plans().Mark();
  bool is_covered = true;
  for (BoundMap& bound : maps) {
    const auto known = std::ranges::find(bound.transits, via, &Transit::via);
    bound.way = static_cast<std::size_t>(known - bound.transits.begin());
    if (known == bound.transits.end()) {
      bound.transits.push_back(MakeTransit(bound, source, via));
    }
    is_covered = is_covered && mark.Has(bound.Way());
  }
  if (is_covered) {
    return;
  }
  if (!std::ranges::all_of(maps, [&](BoundMap& bound) { return mark.Admits(bound.Way()); })) {
    parts_.batch.EndRun();
  }
  for (BoundMap& bound : maps) {
    mark.Add(bound.Way());
  }
}

void PathGuard::PrepareFor(const Ddl& ddl) {
  const Journey journey = JourneyOf(ddl);
  for (const Mapper::Flow& flow : FlowsOf(ddl)) {
    const TableName& target = flow.route.target;
    if (!IsOpen(ddl, flow.route.rule->toggles, target)) {
      continue;
    }
    if (marking_.hindrance && parts_.mapper.HasTarget(target)) {
      Target& connection = parts_.batch.Writer().Connection();
      RequireMarks(marking_, connection, *connection.DescribeTable(target));
    }
    Claim(flow.route.rule->toggles, journey, target);
  }
  SendClaims();
  Journey written = AsWritten(journey);
  if (parts_.settings.ddl != nullptr && !parts_.settings.ddl->is_tagged) {
    written.tag.clear();
  }
  parts_.batch.Writer().Connection().Mark(ToText(written));
}

void PathGuard::PrepareToFollow(const TableSchema& source) {
  parts_.batch.Writer().Connection().Mark(ToText(AsWritten(JourneyOf(source, ""))));
}

void PathGuard::Forget() {
  turned_back_.clear();
  unclaimed_.clear();
}

const PathGuard::Replicated& PathGuard::Examine(const TableSchema& source, std::string_view via) {
  auto& of_table = turned_back_[&source];
  auto known = of_table.find(via);
  if (known == of_table.end()) {
    const Journey journey = JourneyOf(source, via);
    const std::vector<Mapper::Flow> flows = parts_.mapper.FlowsOf(source.table);
    const auto is_open = [&](const Mapper::Flow& flow) {
      return IsOpen(flow.route.rule->toggles, journey, via, flow.route.target);
    };
    Replicated found{.turns_back = !flows.empty() && std::ranges::none_of(flows, is_open)};
    for (const Mapper::Flow& flow : flows) {
      const TableRule& rule = *flow.route.rule;
      const WayBack shown = WayBackShownBy(journey, via, flow.route);
      if (!rule.conflicts || shown == WayBack::kPossible) {
        continue;
      }
      found.shows_way_back = true;
      if (const std::optional<PathNote> note = claims_.LearnWayBack(source.table.name, shown)) {
        parts_.batch.Writer().Connection().AddNote(parts_.key, *note);
      }
      if (shown == WayBack::kPair && journey.stops.size() == 2) {
        found.shared_stance = SharedStance(StanceOf(*rule.conflicts), journey.stance);
      }
    }
    known = of_table.emplace(via, std::move(found)).first;
  }
  return known->second;
}

// A change that the source has from a third site, and leaves out, comes by a way of its own.
WayBack PathGuard::WayBackShownBy(const Journey& journey, std::string_view via,
                                  const Route& route) {
  const Toggles& toggles = route.rule->toggles;
  if (CourseOf(toggles, journey, route.target, false) == Course::kReturnsToTable) {
    const bool is_direct = IsInDatabaseOf(journey.stops.end()[-2], route.target, false);
    return is_direct ? WayBack::kPair : WayBack::kMesh;
  }
  return journey.stance.empty() || filter_.Takes(toggles, via) ? WayBack::kPossible
                                                               : WayBack::kMesh;
}

bool PathGuard::IsOpen(const Toggles& toggles, const Journey& journey, std::string_view own,
                       const TableName& target) {
  if (!filter_.Takes(toggles, own)) {
    return false;
  }
  const Course course = CourseOf(toggles, journey, target, true);
  if (course == Course::kGoesOn) {
    return true;
  }
  if (CourseOf(toggles, journey, target, false) == Course::kGoesOn) {
    throw MayBeCopy(journey, target);
  }
  if (journey.IsInDoubt() && toggles.replicates != ReplicatePolicy::kIgnore) {
    throw ReturnIsUnproven(target);
  }
  if (course == Course::kReturnsToDatabase && !target.name.empty()) {
    WarnOnce(fmt::format(
        "Changes of {} that came from another table of the target are not sent back to {}. "
        "GETREPLICATES above its MAP would send them.",
        ToString(journey.stops.back().table), ToString(target)));
  }
  return false;
}

// The last stop never counts: a MAP that names the source's own database means it.
PathGuard::Course PathGuard::CourseOf(const Toggles& toggles, const Journey& journey,
                                      const TableName& target, bool copies_count) const {
  const auto earlier = std::span(journey.stops).first(journey.stops.size() - 1);
  const auto is_here = [&](const Journey::Stop& stop) {
    return IsInDatabaseOf(stop, target, copies_count);
  };
  const auto is_target = [&](const Journey::Stop& stop) {
    // An engine without schemas names one only as a source.
    const bool has_no_schemas = target.schema.empty() && !target.name.empty();
    return is_here(stop) && (has_no_schemas || stop.table.schema == target.schema) &&
           (stop.table.name == target.name || stop.table.name == kAnyTable);
  };
  if (std::ranges::any_of(earlier, is_target)) {
    return Course::kReturnsToTable;
  }
  const bool may_return =
      toggles.replicates == ReplicatePolicy::kGet || is_here(journey.stops.back());
  return may_return || std::ranges::none_of(earlier, is_here) ? Course::kGoesOn
                                                              : Course::kReturnsToDatabase;
}

bool PathGuard::IsInDatabaseOf(const Journey::Stop& stop, const TableName& target,
                               bool copies_count) const {
  const PathClaims::Where where = claims_.Locate(stop.site);
  const bool is_at_site = where == PathClaims::Where::kHere ||
                          (copies_count && where == PathClaims::Where::kHereOrInCopy);
  return is_at_site && (!parts_.database.schemas_are_databases || target.name.empty() ||
                        stop.table.schema == target.schema);
}

std::vector<Mapper::Flow> PathGuard::FlowsOf(const Ddl& ddl) const {
  std::vector<Mapper::Flow> flows = parts_.mapper.FlowsOf(ddl.table);
  if (flows.empty() && ddl.new_name) {
    flows = parts_.mapper.FlowsOf(*ddl.new_name);
  }
  return flows;
}

bool PathGuard::IsOpen(const Ddl& ddl, const Toggles& toggles, const TableName& target) {
  return IsOpen(TogglesForDdl(parts_.settings, toggles), JourneyOf(ddl), ddl.via, target);
}

Transit PathGuard::MakeTransit(const BoundMap& bound, const TableSchema& source,
                               std::string_view via) {
  const bool writes = !bound.map.OnlyFiresEvents();
  const Journey journey = JourneyOf(source, via);
  Transit transit{.via = std::string(via),
                  .target = writes ? bound.map.Layout().table->name : TableName()};
  transit.is_open = IsOpen(bound.map.Rule().toggles, journey, via, transit.target);
  if (!transit.is_open || !marking_.shows) {
    return transit;
  }
  Journey written = AsWritten(journey);
  if (const std::optional<ConflictClauses>& conflicts = bound.map.Rule().conflicts) {
    written.stance = StanceOf(*conflicts);
  }
  // Then only the names of tables keep these changes from looping.
  const bool stays = IsInDatabaseOf(journey.stops.back(), transit.target, true);
  DescribeJourney(written, transit);
  if (stays) {
    transit.of_merge = transit.of_table;
  }
  // Nobody knows which tables a call writes to, so the run's journey must be exact for them.
  if (stays && makes_calls_) {
    transit.of_run = transit.of_table;
    transit.is_usual = true;
  }
  if (!writes) {
    transit.of_table = transit.of_merge = transit.of_run;
    transit.is_usual = true;
  }
  return transit;
}

Journey PathGuard::AsWritten(const Journey& journey) const {
  return {.stops = journey.stops,
          .tag = parts_.settings.tag,
          .checkpoint_table = parts_.key.table,
          .was_unproven = journey.IsInDoubt()};
}

void PathGuard::ClaimNow(const BoundMap& bound) {
  const TableSchema& source = bound.map.Source();
  const Transit& transit = bound.transits[bound.way];
  if (marking_.hindrance) {
    RequireMarks(marking_, parts_.batch.Writer().Connection(), *bound.map.Layout().table);
  }
  const Journey journey = JourneyOf(source, transit.via);
  if (journey.is_resent && bound.map.Rule().toggles.replicates != ReplicatePolicy::kGet &&
      marking_.shows &&
      parts_.batch.Writer().Connection().IsCaptured(*bound.map.Layout().table).value_or(true)) {
    throw WouldReplaceOwnRows(source.table.name, transit.target, parts_.key.group_name);
  }
  // A load task's rows come once, and leave no path behind.
  if (source.load == TableSchema::Load::kNone) {
    Claim(bound.map.Rule().toggles, journey, transit.target);
  }
  // An error should now say which change it was.
  if (parts_.batch.Plans().IsInOrder()) {
    SendClaims();
  }
}

void PathGuard::Claim(const Toggles& toggles, const Journey& journey, const TableName& target) {
  if (toggles.replicates == ReplicatePolicy::kGet) {
    return;
  }
  if (std::optional<PathNote> note = claims_.NoteFor(journey, target)) {
    unclaimed_.push_back({std::move(*note), journey, target});
  }
}

void PathGuard::SendClaims() {
  if (unclaimed_.empty()) {
    return;
  }
  const std::vector<Unclaimed> sent = std::exchange(unclaimed_, {});
  std::vector<PathNote> notes(sent.size());
  std::ranges::transform(sent, notes.begin(), &Unclaimed::note);
  const std::vector<PathNote> held = parts_.batch.Writer().Connection().AddNotes(parts_.key, notes);
  for (std::size_t index = 0; index < sent.size(); ++index) {
    Settle(sent[index], held[index]);
  }
}

void PathGuard::Settle(const Unclaimed& claim, const PathNote& held) {
  const Journey& journey = claim.journey;
  try {
    claims_.Settle(parts_.batch.Writer().Connection(), claim.note, held, claim.target);
  } catch (const Error& error) {
    if (error.Code() != ErrorCode::kInvalidInput || !journey.is_unproven) {
      throw;
    }
    throw Error(error.Code(), error.Cause(),
                fmt::format("write TRANLOGOPTIONS FILTERTABLE {} in a pump before {}, as the marks "
                            "of the Replicat before that are unproven; or GETREPLICATES if the "
                            "paths carry different rows",
                            ToString(journey.checkpoint_table), parts_.key.group_name));
  }
}

void PathGuard::WarnOnce(const std::string& warning) {
  if (warnings_.insert(warning).second) {
    parts_.log.Warning(warning);
  }
}

void RequireMarks(const Marking& marking, Target& target, const TargetTable& table) {
  if (marking.hindrance && target.IsCaptured(table).value_or(false)) {
    throw Error(ErrorCode::kPermissionDenied,
                fmt::format("{} is captured in turn, so its changes could go round in a loop: {}",
                            ToString(table.name), marking.hindrance->Cause()),
                marking.hindrance->Remedy());
  }
}

}  // namespace trailgate
