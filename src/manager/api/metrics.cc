#include "manager/api/metrics.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "admin/flow_view.h"
#include "admin/home_trails.h"
#include "base/stop.h"
#include "base/text.h"
#include "home/requests.h"
#include "home/statistics.h"
#include "home/status.h"
#include "manager/api/exposition.h"

namespace trailgate::api {
namespace {

constexpr Metric kBuildMetric{"trailgate_build_info", "Always 1; the label has the version."};
constexpr Metric kStateMetric{"trailgate_group_state", "1 for the state that the group is in."};
constexpr Metric kHealthyMetric{"trailgate_group_healthy", "1 if VIEW FLOW calls the group ok."};
constexpr Metric kWaitingMetric{"trailgate_group_waiting",
                                "1 while it runs, but waits or passes over transactions."};
constexpr Metric kStartsMetric{"trailgate_group_starts_total", "Times that it has been started."};
constexpr Metric kLagMetric{"trailgate_lag_seconds",
                            "Age of the newest source moment that its output is complete up to."};
constexpr Metric kAnswersMetric{"trailgate_group_answering",
                                "1 if a running group gave its counts for this scrape."};
constexpr Metric kRowsMetric{"trailgate_rows_total", "Changes delivered in this run."};
constexpr Metric kErrorsMetric{"trailgate_row_errors_total",
                               "Rows not applied in this run, by what was done with them."};
constexpr Metric kCollisionsMetric{"trailgate_collisions_total",
                                   "Rows settled by HANDLECOLLISIONS in this run."};
constexpr Metric kConflictsMetric{"trailgate_conflicts_total", "Conflicts met in this run."};
constexpr Metric kDifferingMetric{"trailgate_differing_tables",
                                  "Tables that differed from the source when last verified."};
constexpr Metric kTrailMetric{"trailgate_trail_bytes", "Size of the trail's files."};
constexpr Metric kBacklogMetric{"trailgate_backlog_bytes", "Trail that the group has yet to read."};
constexpr Metric kLogHeldMetric{"trailgate_source_log_held_bytes",
                                "Log that the source keeps for the Extract."};
constexpr Metric kLogKnownMetric{"trailgate_source_log_known",
                                 "1 if the source said how much log it keeps for the Extract."};

// Prometheus gives up after 10 seconds, and a frozen group must not cost it the others.
constexpr std::chrono::seconds kPatienceForAllCounts{5};

void AddState(const GroupStatus& group, Exposition& out) {
  const Status& status = group.status;
  for (const RunState state :
       {RunState::kStopped, RunState::kStarting, RunState::kRunning, RunState::kAbended}) {
    out.Add(kStateMetric, {{"group", group.name}, {"state", LowerCase(ToString(state))}},
            status.state == state ? 1 : 0);
  }
  out.Add(kStartsMetric, {{"group", group.name}}, status.run);
}

void AddFlowNode(const nlohmann::json& node, Exposition& out) {
  const auto name = node.at("name").get<std::string>();
  if (node.contains("status")) {
    out.Add(kHealthyMetric, {{"group", name}}, node.at("health") == "ok" ? 1 : 0);
    out.Add(kWaitingMetric, {{"group", name}}, node.at("health") == "waiting" ? 1 : 0);
  }
  if (node.contains("lag_seconds") && !node.at("task").get<bool>()) {
    out.Add(kLagMetric, {{"group", name}, {"stage", node.at("kind").get<std::string>()}},
            node.at("lag_seconds").get<std::uint64_t>());
  }
  if (node.contains("backlog_bytes")) {
    out.Add(kBacklogMetric, {{"group", name}}, node.at("backlog_bytes").get<std::uint64_t>());
  }
  if (node.contains("differing_tables")) {
    out.Add(kDifferingMetric, {{"group", name}}, node.at("differing_tables").get<std::uint64_t>());
  }
  if (node.contains("bytes")) {
    out.Add(kTrailMetric, {{"trail", name}}, node.at("bytes").get<std::uint64_t>());
  }
}

void AddRows(const std::string& group, const Flow& flow, const FlowCounts& counts,
             Exposition& out) {
  const std::string source = ToString(flow.source);
  const std::string target = ToString(flow.target);
  const std::string trail = TrailLabel(flow.trail);
  const auto add = [&](std::string_view operation, std::uint64_t count) {
    out.Add(kRowsMetric,
            {{"group", group},
             {"table", source},
             {"target", target},
             {"trail", trail},
             {"operation", operation}},
            count);
  };
  add("insert", counts.inserts);
  add("update", counts.updates);
  add("delete", counts.deletes);
  add("truncate", counts.truncates);
}

void AddCounts(const std::string& group, const Statistics& statistics, Exposition& out) {
  FlowCounts sum;
  for (const auto& [flow, by_period] : statistics.flows) {
    const FlowCounts& counts = by_period.at(static_cast<std::size_t>(Period::kTotal));
    AddRows(group, flow, counts, out);
    sum += counts;
  }
  out.Add(kErrorsMetric, {{"group", group}, {"action", "discard"}}, sum.discards);
  out.Add(kErrorsMetric, {{"group", group}, {"action", "ignore"}}, sum.ignores);
  out.Add(kErrorsMetric, {{"group", group}, {"action", "exception"}}, sum.exceptions);
  out.Add(kCollisionsMetric, {{"group", group}}, sum.collisions);
  out.Add(kConflictsMetric, {{"group", group}, {"outcome", "resolved"}},
          sum.conflicts - sum.unresolved);
  out.Add(kConflictsMetric, {{"group", group}, {"outcome", "unresolved"}}, sum.unresolved);
}

std::optional<Statistics> AskCounts(const std::string& group, Milliseconds patience) try {
  const std::optional<std::string> reply = Ask(group, kStatsRequest, patience);
  return reply ? std::optional(DecodeStatistics(*reply)) : std::nullopt;
} catch (const Error&) {
  ThrowIfStopRequested();
  return std::nullopt;
}

void AddLogHolds(const LogHolds::ByGroup& holds, Exposition& out) {
  for (const auto& [group, bytes] : holds) {
    out.Add(kLogKnownMetric, {{"group", group}}, bytes ? 1 : 0);
    if (bytes) {
      out.Add(kLogHeldMetric, {{"group", group}}, *bytes);
    }
  }
}

}  // namespace

std::string MetricsText(const LogHolds::ByGroup& log_holds) {
  Exposition out;
  out.Add(kBuildMetric, {{"version", TRAILGATE_VERSION}}, 1);
  const std::vector<GroupStatus> groups = ListStatuses(std::nullopt, "*", Tasks::kWith);
  const auto running =
      std::ranges::count_if(groups, [](const GroupStatus& group) { return IsAlive(group.status); });
  for (const GroupStatus& group : groups) {
    AddState(group, out);
    if (IsAlive(group.status)) {
      const std::optional<Statistics> counts =
          AskCounts(group.name, Milliseconds(kPatienceForAllCounts) / running);
      out.Add(kAnswersMetric, {{"group", group.name}}, counts ? 1 : 0);
      if (counts) {
        AddCounts(group.name, *counts, out);
      }
    }
  }
  const nlohmann::json flow = FlowView();
  for (const nlohmann::json& node : flow.at("nodes")) {
    AddFlowNode(node, out);
  }
  AddLogHolds(log_holds, out);
  return out.Text();
}

}  // namespace trailgate::api
