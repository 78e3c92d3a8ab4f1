// What DdlPlanner does about a table that gets another name.

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "apply/ddl_planner.h"

namespace trailgate {

// A target keeps its rows where the same statement, or another plain one, takes the new name.
std::vector<DdlStep> DdlPlanner::Rename() const {
  std::vector<DdlFlow> arrivals = new_flows_;
  std::vector<DdlStep> steps;
  for (const DdlFlow& from : flows_) {
    auto to = std::ranges::find(arrivals, from.rule, &DdlFlow::rule);
    if (to == arrivals.end() && from.IsPlain() && from.rule->filters.empty()) {
      to = std::ranges::find_if(arrivals, [](const DdlFlow& flow) {
        return flow.IsPlain() && flow.rule->filters.empty();
      });
    }
    if (HasItAlready(from)) {
      continue;
    }
    if (to == arrivals.end()) {
      steps.push_back(Leave(from));
    } else if (HasItAlready(*to) || HasNoTable(from) || MustBeMadeAgain(from)) {
      steps.push_back(Drop(from));
    } else if (MustPart(from, *to)) {
      Part(from, *to, steps);
      arrivals.erase(to);
    } else {
      steps.push_back(Move(from, *to));
      arrivals.erase(to);
    }
  }
  for (const DdlFlow& flow : arrivals) {
    if (!HasItAlready(flow)) {
      steps.push_back(Arrive(flow));
    }
  }
  return steps;
}

// Other sources still need the one target, or have filled the other.
bool DdlPlanner::MustPart(const DdlFlow& from, const DdlFlow& to) const {
  const auto is_anothers = [&](const TableLoad& load) {
    const bool is_either =
        load.pair.target == from.pair.target || load.pair.target == to.pair.target;
    return is_either && load.pair.source != from.pair.source &&
           load.pair.source != to.pair.source && !load.IsVacated();
  };
  return from.pair.target != to.pair.target && context_.book.IsShared(from.pair) &&
         std::ranges::any_of(std::views::values(context_.book.All()), is_anothers);
}

// Nothing tells its rows from the others', so they stay, and are loaded under the new name too.
void DdlPlanner::Part(const DdlFlow& from, const DdlFlow& to, std::vector<DdlStep>& steps) const {
  DdlStep& left = steps.emplace_back(DdlStep{
      .pair = from.pair,
      .warning = fmt::format("{} now goes to {}. {} has other sources, so it keeps its name and "
                             "all its rows.",
                             ToString(to.pair.source), ToString(to.pair.target),
                             ToString(from.pair.target))});
  Vacate(from, left);
  const bool joins_others = context_.book.Find(to.pair) == nullptr &&
                            context_.book.IsShared(to.pair) &&
                            context_.mapper.HasTarget(to.pair.target);
  if (joins_others) {
    DdlStep& arrival = steps.emplace_back(DdlStep{.pair = to.pair, .saved = {Held(to)}});
    arrival.saved.front().may_empty = false;
  } else {
    steps.push_back(Arrive(to));
  }
}

DdlStep DdlPlanner::Move(const DdlFlow& from, const DdlFlow& to) const {
  DdlStep step = Alter(from);
  Ddl& change = step.change.value();  // NOLINT(bugprone-unchecked-optional-access): Alter() sets it
  std::erase_if(change.changes, [](const SchemaChange& one) {
    return one.kind == SchemaChange::Kind::kRenameTable;
  });
  if (to.pair.target != from.pair.target) {
    ClearName(to, step);
    change.new_name = {to.pair.target};
    change.changes.push_back({.kind = SchemaChange::Kind::kRenameTable});
  } else if (change.changes.empty()) {
    step.change.reset();
  }
  const TableLoad* const record = context_.book.Find(from.pair);
  if (step.saved.empty() && record != nullptr) {
    step.saved = {*record};
  }
  for (TableLoad& load : step.saved) {
    load.pair = to.pair;
    load.copied_at = load.state == TableLoad::State::kJoined ? std::max(load.copied_at, csn_) : 0;
  }
  if (record != nullptr) {
    step.ended.push_back(from.pair);
  }
  if (context_.book.Find(to.pair) != nullptr) {
    step.ended.push_back(to.pair);
  }
  return step;
}

DdlStep DdlPlanner::Leave(const DdlFlow& flow) const {
  DdlStep step{.pair = flow.pair};
  if (!HasNoTable(flow)) {
    step.warning = fmt::format("{} has a name that its MAP does not take, so {} is not kept up.",
                               ToString(flow.pair.source), ToString(flow.pair.target));
  }
  Vacate(flow, step);
  return step;
}

// The target has none of the rows that the table brings.
DdlStep DdlPlanner::Arrive(const DdlFlow& flow) const {
  const TableLoad* const earlier = context_.book.Find(flow.pair);
  DdlStep step{.pair = flow.pair};
  const bool may_replace = earlier != nullptr && MayEmpty(flow) &&
                           (earlier->IsVacated() || earlier->state != TableLoad::State::kJoined);
  if (may_replace && CanBeMade(flow)) {
    return MakeAgain(flow);
  }
  if (!context_.mapper.HasTarget(flow.pair.target)) {
    step.saved = {Unmade(flow)};
  } else if (may_replace) {
    step.saved = {Held(flow)};
  } else if (flow.role == DdlFlow::Role::kHistory) {
    step.saved = {{.pair = flow.pair, .state = TableLoad::State::kJoined, .copied_at = csn_}};
    step.warning = fmt::format("{} is now another table, whose present rows {} does not show.",
                               ToString(flow.pair.source), ToString(flow.pair.target));
  } else {
    step.why_not =
        "the renamed table brings rows that the log does not show, and this one is not loaded "
        "again unasked, as it may hold others";
  }
  return step;
}

}  // namespace trailgate
