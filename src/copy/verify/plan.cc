#include "copy/verify/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "connectors/open.h"
#include "copy/seat.h"
#include "copy/verify/caveats.h"
#include "copy/verify/shape.h"

namespace trailgate::verify {
namespace {

void ForEachRule(Feed& feed, const std::function<void(TableRule&)>& change) {
  for (Stage& stage : feed.upstream) {
    std::ranges::for_each(stage.settings.rules, change);
  }
  std::ranges::for_each(feed.replicat.settings.rules, change);
}

class SubjectPlanner {
 public:
  SubjectPlanner(const Plan& plan, Purpose purpose, Target& target)
      : feed_(plan.feed), purpose_(purpose), finder_(plan.feed, plan.source, target, silent_) {}

  void Complete(Subject& subject) {
    if (!subject.flows.front().target_exists) {
      throw Error(ErrorCode::kNotFound, "the target has no such table",
                  fmt::format("run ADD TABLE {}, REPLICAT {}",
                              ToString(subject.flows.front().source->table.name),
                              feed_.replicat.group.name));
    }
    std::vector<Route> routes;
    for (const TableFlow& flow : subject.flows) {
      std::ranges::move(finder_.Find(flow), std::back_inserter(routes));
    }
    for (const Route& route : routes) {
      AddCaveats(route, subject.caveats);
    }
    ChooseColumns(routes, subject);
    AllowForRivals(feed_, routes, subject);
    if (std::ranges::any_of(subject.flows, &TableFlow::is_history)) {
      AddHistoryColumns(routes, subject);
    } else if (purpose_ == Purpose::kRepair) {
      AddRemainingColumns(routes, subject);
    }
    for (const Route& route : routes) {
      NoteNeededCalls(route);
    }
  }

  [[nodiscard]] const std::set<const TableRule*>& RulesThatCall() const { return calling_; }

 private:
  void NoteNeededCalls(const Route& route) {
    for (const TableMap* const map : route.maps) {
      if (!CallsMayWrite(*map) && (purpose_ == Purpose::kRepair || FiltersByLookup(map->Rule()))) {
        calling_.insert(&map->Rule());
      }
    }
  }

  const Feed& feed_;
  Purpose purpose_;
  SilentLog silent_;
  RouteFinder finder_;
  std::set<const TableRule*> calling_;
};

std::vector<Subject> GroupByTarget(std::vector<TableFlow> flows,
                                   const std::function<bool(const TableFlow&)>& wanted) {
  std::map<TableName, Subject> by_target;
  for (TableFlow& flow : flows) {
    by_target[flow.target].flows.push_back(std::move(flow));
  }
  std::vector<Subject> subjects;
  for (auto& [name, subject] : by_target) {
    if (std::ranges::any_of(subject.flows, wanted)) {
      subjects.push_back(std::move(subject));
    }
  }
  return subjects;
}

// Returns the rules whose calls are to run.
std::set<const TableRule*> CompleteSubjects(Plan& plan, Purpose purpose, Target& target) {
  SubjectPlanner planner(plan, purpose, target);
  for (Subject& subject : plan.subjects) {
    try {
      planner.Complete(subject);
    } catch (const Error& error) {
      if (error.IsInterruption()) {
        throw;
      }
      subject.problem = error;
    }
  }
  return planner.RulesThatCall();
}

}  // namespace

Plan MakePlan(const Feed& feed, const std::function<bool(const TableFlow&)>& wanted,
              Purpose purpose, Log& log) {
  Plan plan{.feed = feed};
  ForEachRule(plan.feed, [](TableRule& rule) { std::erase_if(rule.filters, IsCutOff); });

  const std::unique_ptr<CaptureSetup> source = OpenCaptureSetup(feed.source, log);
  const std::unique_ptr<Target> target = OpenTarget(feed.Target());
  RequireSeatIsHere(feed.replicat.group, *target);
  plan.source = source->Facts();
  plan.subjects = GroupByTarget(ListFlows(plan.feed, *source, *target), wanted);

  const std::set<const TableRule*> calling = CompleteSubjects(plan, purpose, *target);
  ForEachRule(plan.feed, [&](TableRule& rule) {
    // Whether it has the clause decides which statement takes a table.
    if (rule.events) {
      rule.events.emplace();
    }
    if (!calling.contains(&rule)) {
      for (Lookup& lookup : rule.lookups) {
        lookup.operations = {false, false, false};
      }
    }
  });
  return plan;
}

}  // namespace trailgate::verify
