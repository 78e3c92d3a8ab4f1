#include "admin/cutover/readiness.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "admin/cutover/reverse.h"
#include "connectors/open.h"
#include "copy/handover.h"
#include "copy/seat.h"

namespace trailgate {
namespace {

// Empty if the Replicat keeps the table equal to its source.
std::string_view WhyNotJoined(const Feed& feed, const TableFlow& flow, const TableLoads& loads,
                              const std::map<TableName, Csn>& starts) {
  const auto start = starts.find(flow.source->table.name);
  const auto found = loads.find(flow.Pair());
  if (start == starts.end()) {
    return "its source is not being captured";
  }
  if (!flow.target_exists || (found == loads.end() && feed.replicat.settings.loads_new_tables)) {
    return "it has not been loaded";
  }
  if (found == loads.end()) {
    return {};
  }
  const TableLoad& load = found->second;
  if (load.state != TableLoad::State::kJoined || load.lacks_foreign_keys) {
    return "its load or repair has not ended";
  }
  return load.copied_at < start->second && !flow.is_history ? "it lacks rows that were never logged"
                                                            : "";
}

std::vector<Error> ListFlowsAndProblems(const Feed& feed, std::vector<TableFlow>& flows) {
  SilentLog silent;
  const std::unique_ptr<CaptureSetup> source = OpenCaptureSetup(feed.source, silent);
  const std::unique_ptr<Target> target = OpenTarget(feed.Target());
  RequireSeatIsHere(feed.replicat.group, *target);
  flows = ListFlows(feed, *source, *target);
  const TableLoads loads = ReadLoads(feed.replicat.group, *target);
  const std::map<TableName, Csn> starts = CaptureStarts(*source);
  const std::string& name = feed.replicat.group.name;
  std::vector<Error> problems;
  for (const TableFlow& flow : flows) {
    if (const std::string_view why = WhyNotJoined(feed, flow, loads, starts); !why.empty()) {
      problems.emplace_back(
          ErrorCode::kInUse, fmt::format("table {} is not ready: {}", ToString(flow.target), why),
          fmt::format("let its load end, or run RELOAD TABLE {}, REPLICAT {} in the shell",
                      ToString(flow.source->table.name), name));
    }
  }
  if (flows.empty()) {
    problems.emplace_back(ErrorCode::kNotFound, fmt::format("{} replicates no table", name),
                          "check its MAP statements");
  }
  return problems;
}

std::vector<Error> FindBlockProblems(const Feed& feed, const CutoverPlan& plan, Log& log) {
  const std::unique_ptr<Switchover> source = OpenSwitchover(feed.source, log);
  if (source == nullptr) {
    throw Error(ErrorCode::kNotSupported,
                fmt::format("Trailgate cannot block writes to {}", Describe(feed.source)),
                "stop the application yourself, and leave out --block-writes");
  }
  return source->BlockProblems(plan.Sources());
}

void WarnOfTablesLeftBehind(const Feed& feed, const CutoverPlan& plan, Log& log) {
  constexpr std::size_t kMostNamed = 20;
  const std::vector<TableName> carried = plan.Sources();
  std::vector<std::string> left;
  for (const TableLogging& found :
       OpenCaptureSetup(feed.source, log)->ListLogging({{"*"}, {"*"}})) {
    if (std::ranges::binary_search(carried, found.table.schema, {}, &TableName::schema) &&
        !std::ranges::binary_search(carried, found.table)) {
      left.push_back(ToString(found.table));
    }
  }
  if (left.size() > kMostNamed) {
    const std::size_t more = left.size() - kMostNamed;
    left.resize(kMostNamed);
    left.push_back(fmt::format("and {} more", more));
  }
  if (!left.empty()) {
    log.Warning(fmt::format("{} does not carry these tables of its schemas: {}",
                            feed.replicat.group.name, fmt::join(left, ", ")));
  }
}

void GatherProblems(std::vector<Error>& problems,
                    const std::function<std::vector<Error>()>& check) {
  try {
    std::ranges::copy(check(), std::back_inserter(problems));
  } catch (const Error& error) {
    if (error.Code() == ErrorCode::kStopped) {
      throw;
    }
    problems.push_back(error);
  }
}

void RefuseIfAny(const std::vector<Error>& problems, Log& log) {
  if (problems.size() == 1) {
    throw Error(problems.front());
  }
  for (const Error& problem : problems) {
    log.Warning(fmt::format("{}\n  remedy: {}", problem.Cause(), problem.Remedy()));
  }
  if (!problems.empty()) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("{} problems stand in the way of the cut-over", problems.size()));
  }
}

}  // namespace

std::vector<TableName> CutoverPlan::Sources() const {
  std::set<TableName> names;
  for (const TableFlow& flow : flows) {
    names.insert(flow.source->table.name);
  }
  return {names.begin(), names.end()};
}

std::vector<TableName> CutoverPlan::Targets() const {
  std::set<TableName> names;
  for (const TableFlow& flow : flows) {
    if (!flow.is_history) {
      names.insert(flow.target);
    }
  }
  return {names.begin(), names.end()};
}

CutoverPlan PlanCutover(const Feed& feed, const CutoverRequest& request, Log& log) {
  SilentLog silent;
  CutoverPlan plan;
  std::vector<Error> problems = ListFlowsAndProblems(feed, plan.flows);
  const bool has_all_tables = problems.empty();
  if (feed.replicat.settings.apply_delay.count() > 0) {
    problems.emplace_back(ErrorCode::kInvalidInput,
                          "DEFERAPPLYINTERVAL would hold back the last changes",
                          "remove it, and restart the Replicat");
  }
  if (request.block_writes) {
    GatherProblems(problems, [&] { return FindBlockProblems(feed, plan, silent); });
  }
  if (request.reverse && has_all_tables) {
    const NewGroups& groups = plan.reverse.emplace(PlanReverse(feed, plan.flows));
    GatherProblems(problems, [&] { return FindReverseProblems(groups, plan.flows); });
  }
  if (has_all_tables) {
    // Doing it once is the surest check, and moving them forward harms nothing.
    GatherProblems(problems, [&] {
      CarryCounters(feed, plan, silent);
      return std::vector<Error>();
    });
  }
  RefuseIfAny(problems, log);
  WarnOfTablesLeftBehind(feed, plan, log);
  return plan;
}

void RequireSameTables(const Feed& feed, const CutoverPlan& plan) {
  std::vector<TableFlow> flows;
  if (const std::vector<Error> problems = ListFlowsAndProblems(feed, flows); !problems.empty()) {
    throw Error(problems.front());
  }
  if (!std::ranges::equal(flows, plan.flows, {}, &TableFlow::Pair, &TableFlow::Pair)) {
    throw Error(ErrorCode::kUnavailable, "a table was created or dropped during the cut-over",
                "run the same command again");
  }
}

std::size_t CarryCounters(const Feed& feed, const CutoverPlan& plan, Log& log) {
  const std::unique_ptr<Switchover> source = OpenSwitchover(feed.source, log);
  const std::unique_ptr<Switchover> target = OpenSwitchover(feed.Target(), log);
  if (target == nullptr) {
    log.Warning(fmt::format("Trailgate cannot set the counters of {}; they follow its own rows",
                            Describe(feed.Target())));
    return 0;
  }
  std::multimap<TableName, TableName> copies;
  for (const TableFlow& flow : plan.flows) {
    copies.emplace(flow.source->table.name, flow.target);
  }
  std::vector<Counter> counters;
  for (Counter counter :
       source == nullptr ? std::vector<Counter>() : source->ReadCounters(plan.Sources())) {
    const auto [first, end] = copies.equal_range(counter.table);
    if (first == end) {
      counters.push_back(counter);
    }
    for (auto copy = first; copy != end; ++copy) {
      counter.table = copy->second;
      counters.push_back(counter);
    }
  }
  return target->AdvanceCounters(plan.Targets(), counters);
}

}  // namespace trailgate
