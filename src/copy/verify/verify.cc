#include "copy/verify/verify.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/stop.h"
#include "connectors/open.h"
#include "copy/listed_rivals.h"
#include "copy/verify/repair.h"
#include "copy/verify/rounds.h"
#include "home/cutover_record.h"
#include "home/status_file.h"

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

std::set<TableName> LinkedTargets(const Feed& feed, Log& log) {
  const std::unique_ptr<Target> target = OpenTarget(feed.Target());
  std::set<TableName> linked;
  for (const TableFlow& flow : ListFlows(feed, *OpenCaptureSetup(feed.source, log), *target)) {
    if (flow.target_exists && target->DescribeTable(flow.target)->has_live_foreign_keys) {
      linked.insert(flow.target);
    }
  }
  return linked;
}

class Verifier {
 public:
  Verifier(const Feed& feed, std::vector<std::string> strangers, const Options& options, Log& log)
      : feed_(feed),
        strangers_(std::move(strangers)),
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
      ChooseLinked();
    }
    report.tables = std::move(rounds_.Reports());
    if (chosen_.empty()) {
      return;
    }
    for (const TableReport& repaired : Repair(feed_, chosen_, log_)) {
      if (repaired.error || repaired.Differences() > 0 || !only_linked_.contains(repaired.target)) {
        *std::ranges::find(report.tables, repaired.target, &TableReport::target) = repaired;
      }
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

  // Empty if it may be repaired.
  [[nodiscard]] std::string ObstacleTo(std::size_t subject) {
    const TableReport& report = rounds_.Reports()[subject];
    std::string obstacle = plan_.subjects[subject].caveats.WhyNoRepair();
    if (obstacle.empty() && report.doubtful > 0) {
      obstacle = "not all of its differences are beyond doubt";
    } else if (feed_.replicat.settings.apply_delay.count() > 0) {
      obstacle = "that would bring it ahead of DEFERAPPLYINTERVAL";
    } else if (is_stuck_) {
      obstacle = "the Replicat does not answer; resume or stop it first";
    } else if (obstacle.empty() && report.extra > 0 && !strangers_.empty()) {
      obstacle = fmt::format(
          "its extra rows may be those of another Replicat, whose file cannot be read here. If "
          "that group is gone, delete the checkpoint of {}",
          strangers_.front());
    }
    return obstacle;
  }

  void Choose(std::size_t subject) {
    TableReport& report = rounds_.Reports()[subject];
    if (const std::string obstacle = ObstacleTo(subject); obstacle.empty()) {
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

  // While one end of a foreign key is held, the target would refuse the Replicat's changes to the
  // other. So all such tables are repaired together, or none.
  void ChooseLinked() {
    const auto is_chosen_and_linked = [&](const Subject& subject) {
      return chosen_.contains(subject.Name()) && subject.IsLinked();
    };
    if (std::ranges::none_of(plan_.subjects, is_chosen_and_linked)) {
      return;
    }
    const std::set<TableName> linked = LinkedTargets(feed_, log_);
    const auto hindrance =
        std::ranges::find_if(linked, [&](const TableName& table) { return !MayJoinRepair(table); });
    if (hindrance == linked.end()) {
      std::ranges::set_difference(linked, chosen_, std::inserter(only_linked_, only_linked_.end()));
      chosen_.insert(linked.begin(), linked.end());
      return;
    }
    for (TableReport& report : rounds_.Reports()) {
      if (linked.contains(report.target) && chosen_.erase(report.target) > 0) {
        report.notes.push_back(fmt::format(
            "It is not repaired: tables whose foreign keys are checked are repaired together, and "
            "{} is left out or cannot be repaired.",
            ToString(*hindrance)));
      }
    }
  }

  [[nodiscard]] bool MayJoinRepair(const TableName& table) {
    const std::vector<TableReport>& reports = rounds_.Reports();
    const auto report = std::ranges::find(reports, table, &TableReport::target);
    return chosen_.contains(table) || (report != reports.end() && !report->error &&
                                       ObstacleTo(report - reports.begin()).empty());
  }

  const Feed& feed_;
  std::vector<std::string> strangers_;
  bool repairs_;
  Log& log_;
  Plan plan_;
  Rounds rounds_;
  bool is_stuck_ = false;
  std::set<TableName> chosen_;
  // Those of them that were found equal.
  std::set<TableName> only_linked_;
};

void MindCutover(const Group& replicat, const Options& options, Log& log) {
  if (options.repair || IsReversed(replicat)) {
    RequireNotCutOver(replicat);
  }
  if (const std::optional<CutoverRecord> record = CutoverThatCounts(replicat);
      record && record->phase != CutoverRecord::Phase::kBegun) {
    log.Warning(fmt::format(
        "{} has been cut over, so the application's writes since then show as differences",
        replicat.name));
  }
}

}  // namespace

std::vector<ReplicatReport> Verify(const Options& options, Log& log) {
  const std::string group = CheckedGroupName(options.group);
  std::vector<ReplicatReport> reports;
  for (const std::string& name : ReplicatsOf(group)) {
    ReplicatReport report{.name = name};
    try {
      Feed feed = FindFeed(name, options.source);
      RequireTables(feed.Target(), "verified");
      MindCutover(feed.replicat.group, options, log);
      Verifier verifier(feed, AddListedRivals(feed), options, log);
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
