#include "copy/verify/verify.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/stop.h"
#include "connectors/open.h"
#include "copy/verify/repair.h"
#include "copy/verify/rounds.h"
#include "home/status_file.h"
#include "params/scoped_environment.h"

namespace trailgate::verify {
namespace {

bool IsFedBy(Group group, const std::string& extract) {
  std::set<std::string> met;
  while (group.name != extract && !group.trail.empty() && met.insert(group.name).second) {
    group = FindWriter(group.trail).value_or(group);
  }
  return group.name == extract;
}

std::vector<std::string> ReplicatsOf(const std::string& name) {
  const std::optional<Group> named = FindGroup(name);
  if (!named || named->kind == GroupKind::kReplicat) {
    return {name};
  }
  std::vector<std::string> replicats;
  for (const Group& group : ListGroups()) {
    if (group.kind == GroupKind::kReplicat && IsFedBy(group, name)) {
      replicats.push_back(group.name);
    }
  }
  if (replicats.empty()) {
    throw Error(ErrorCode::kNotFound,
                fmt::format("EXTRACT {} feeds no Replicat of this home", name),
                "verify the Replicat in its own home, and name the source with --source URL");
  }
  return replicats;
}

bool IsWanted(const TableFlow& flow, std::span<const TablePattern> patterns) {
  const auto matches = [&](const TablePattern& pattern) {
    return Matches(pattern, flow.source->table) || Matches(pattern, ListedTable{flow.target});
  };
  return patterns.empty() || std::ranges::any_of(patterns, matches);
}

class Verifier {
 public:
  Verifier(const Feed& feed, const Options& options, Log& log)
      : feed_(feed),
        repairs_(options.repair),
        log_(log),
        plan_(MakePlan(
            feed, [&](const TableFlow& flow) { return IsWanted(flow, options.tables); },
            Purpose::kCompare, log)),
        rounds_(plan_) {}

  [[nodiscard]] bool HasTables() const { return !plan_.subjects.empty(); }

  void Run(ReplicatReport& report) {
    while (!rounds_.Done()) {
      const std::unique_ptr<Views> views = Views::OfFlowingTables(plan_, log_);
      const std::vector<std::size_t> compared =
          rounds_.Run(*views, [](std::size_t /*subject*/, const Difference& /*wrong*/) {});
      is_stuck_ = views->ReplicatIsStuck();
      for (const std::size_t subject : compared) {
        if (repairs_ && NeedsRepair(subject, *views)) {
          Choose(subject);
        }
      }
    }
    if (repairs_) {
      ChooseInterrupted();
    }
    report.tables = std::move(rounds_.Reports());
    if (chosen_.empty()) {
      return;
    }
    for (TableReport& repaired : Repair(feed_, chosen_, log_)) {
      *std::ranges::find(report.tables, repaired.target, &TableReport::target) = repaired;
    }
  }

 private:
  // A Replicat that has abended may have done so on any change that is in flight, even one that
  // leaves no difference in the end, such as the delete of a row that the target has lost.
  [[nodiscard]] bool NeedsRepair(std::size_t subject, Views& views) {
    if (rounds_.Reports()[subject].Differences() > 0) {
      return true;
    }
    if (ReadStatus(feed_.replicat.group.name).state != RunState::kAbended) {
      return false;
    }
    const InFlight* const pending = views.Pending();
    return pending != nullptr && pending->TouchesAny(subject);
  }

  void Choose(std::size_t subject) {
    TableReport& report = rounds_.Reports()[subject];
    std::string obstacle = plan_.subjects[subject].caveats.WhyNoRepair();
    if (obstacle.empty() && report.doubtful > 0) {
      obstacle = "not all of its differences are beyond doubt";
    } else if (feed_.replicat.settings.apply_delay.count() > 0) {
      obstacle = "that would bring it ahead of DEFERAPPLYINTERVAL";
    } else if (is_stuck_) {
      obstacle = "the Replicat does not answer; resume or stop it first";
    }
    if (obstacle.empty()) {
      chosen_.insert(report.target);
    } else {
      report.notes.push_back(fmt::format("It is not repaired: {}.", obstacle));
    }
  }

  void ChooseInterrupted() {
    const TableLoads loads = ReadLoads(feed_.replicat.group, *OpenTarget(feed_.Target()));
    const auto is_held = [&](const TableFlow& flow) {
      const auto load = loads.find(flow.Pair());
      return load != loads.end() && load->second.IsHeldForRepair();
    };
    for (std::size_t subject = 0; subject < plan_.subjects.size(); ++subject) {
      const Subject& planned = plan_.subjects[subject];
      if (!planned.problem && std::ranges::any_of(planned.flows, is_held)) {
        Choose(subject);
      }
    }
  }

  const Feed& feed_;
  bool repairs_;
  Log& log_;
  Plan plan_;
  Rounds rounds_;
  bool is_stuck_ = false;
  std::set<TableName> chosen_;
};

// The client libraries read their defaults, such as PGHOST, from the environment.
std::vector<std::pair<std::string, std::string>> EnvironmentOf(const Feed& feed) {
  std::vector<std::pair<std::string, std::string>> variables;
  for (const Stage& stage : feed.upstream) {
    std::ranges::copy(stage.settings.environment, std::back_inserter(variables));
  }
  std::ranges::copy(feed.replicat.settings.environment, std::back_inserter(variables));
  return variables;
}

}  // namespace

std::vector<ReplicatReport> Verify(const Options& options, Log& log) {
  const std::string group = CheckedGroupName(options.group);
  std::vector<ReplicatReport> reports;
  for (const std::string& name : ReplicatsOf(group)) {
    ReplicatReport report{.name = name};
    try {
      const Feed feed = FindFeed(name, options.source);
      const ScopedEnvironment environment(EnvironmentOf(feed));
      Verifier verifier(feed, options, log);
      if (!verifier.HasTables()) {
        continue;
      }
      verifier.Run(report);
    } catch (const Error& error) {
      report.error = error;
    }
    reports.push_back(std::move(report));
    if (StopRequested()) {
      break;
    }
  }
  if (reports.empty()) {
    throw Error(ErrorCode::kNotFound,
                fmt::format("{} takes no table of the source{}", group,
                            options.tables.empty() ? "" : " that --tables matches"),
                "see its tables with trailgate check --connect");
  }
  return reports;
}

}  // namespace trailgate::verify
