#include "admin/flow_view.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "admin/chosen_groups.h"
#include "admin/health.h"
#include "admin/home_trails.h"
#include "admin/status_views.h"
#include "admin/verify_record.h"
#include "home/endpoints.h"
#include "home/layout.h"
#include "home/status_file.h"
#include "model/trail_name.h"

namespace trailgate {
namespace {

struct FlowNode {
  std::string kind;
  std::string name;
  Diagnosis diagnosis;
  nlohmann::json facts = nlohmann::json::object();
};

std::string KindOfGroupNode(const Group& group) {
  if (group.kind == GroupKind::kReplicat) {
    return "replicat";
  }
  return IsPump(group) ? "pump" : "extract";
}

nlohmann::json FactsOfGroup(const GroupStatus& listed, const Group& group) {
  const Status& status = listed.status;
  const Timestamp now = Now();
  nlohmann::json facts;
  facts["status"] = ToString(status.state);
  facts["task"] = listed.is_task;
  facts["description"] = group.description;
  facts["lag_seconds"] = listed.is_task ? 0 : LagOf(status, now).count();
  facts["seconds_since_checkpoint"] = SinceCheckpoint(status, now).count();
  facts["csn"] = std::to_string(status.progress.csn);
  facts["started"] = TimeView(status.started);
  facts["run"] = status.run;
  return facts;
}

// Only a group that is at work shows that what it connects to is well.
bool IsAtWork(Health health) {
  return health == Health::kOk || health == Health::kLagging;
}

class FlowGraph {
 public:
  void Add(const GroupStatus& listed) {
    const std::string id = "group:" + listed.name;
    try {
      AddGroup(id, listed, DefinitionOf(listed));
    } catch (const Error&) {
      // One damaged file must not hide the other groups.
      const Group bare{.kind = listed.kind};
      nodes_[id] = {KindOfGroupNode(bare),
                    listed.name,
                    {Health::kUnknown, "its files cannot be read; INFO says why"},
                    FactsOfGroup(listed, bare)};
    }
    worst_ = std::max(worst_, nodes_[id].diagnosis.health);
  }

  [[nodiscard]] nlohmann::json View() {
    nlohmann::json nodes = nlohmann::json::array();
    for (const auto& [id, node] : nodes_) {
      nlohmann::json view = node.facts;
      view["id"] = id;
      view["kind"] = node.kind;
      view["name"] = node.name;
      view["health"] = ToString(node.diagnosis.health);
      view["why"] = node.diagnosis.why + BlameUpstream(id, node);
      nodes.push_back(std::move(view));
    }
    const bool has_manager = IsAlive(ReadStatus(kManagerName));
    return {{"taken", TimeView(Now())},
            {"health", ToString(worst_)},
            {"manager", {{"status", has_manager ? "RUNNING" : "STOPPED"}}},
            {"nodes", std::move(nodes)},
            {"links", std::move(links_)}};
  }

 private:
  struct KnownTrail {
    std::string id;
    std::filesystem::path path;
    TrailSizes sizes;
  };

  void AddGroup(const std::string& id, const GroupStatus& listed, const Group& group) {
    const Status& status = listed.status;
    FlowNode& node = nodes_[id];
    node = {KindOfGroupNode(group), group.name, Diagnose(group, status, lag_limit_),
            FactsOfGroup(listed, group)};
    const Health health = node.diagnosis.health;
    const Endpoints ends = EndpointsOf(group);
    if (!group.trail.empty()) {
      const KnownTrail& input = TrailAt(group.trail);
      Link(input.id, id, health);
      if (!IsKafkaTrail(input.path)) {
        const bool has_read = status.group_id == group.id;
        node.facts["backlog_bytes"] =
            input.sizes.BytesFrom(has_read ? status.progress.read : group.first_read);
      }
    } else if (group.kind == GroupKind::kExtract && !ends.database.empty()) {
      Link(Outside("source", ends.database, health), id, health);
    }
    if (group.kind == GroupKind::kReplicat) {
      AddTarget(id, group, ends.database);
    }
    for (const Group::Trail& output : group.trails) {
      Link(id, output.remote ? RemoteTrail(output, ends, health) : TrailAt(output.path).id, health);
    }
  }

  // `database` is empty until the Replicat's first start.
  void AddTarget(const std::string& id, const Group& replicat, const std::string& database) {
    const Health health = nodes_[id].diagnosis.health;
    const std::size_t differing = CountDifferingTables(replicat);
    nodes_[id].facts["differing_tables"] = differing;
    if (database.empty()) {
      return;
    }
    const std::string target = Outside("target", database, health);
    Link(id, target, health);
    if (differing > 0) {
      nodes_[target].diagnosis = {
          Health::kDifferent,
          fmt::format("it differed from the source when last verified; see VIEW VERIFY {}",
                      replicat.name)};
      worst_ = std::max(worst_, Health::kDifferent);
    }
  }

  // Returns its id.
  std::string Outside(const std::string& kind, const std::string& name, Health of_group) {
    const std::string id = kind + ":" + name;
    const Diagnosis unknown{Health::kUnknown, "no group is at work on it"};
    FlowNode& node = nodes_.try_emplace(id, FlowNode{kind, name, unknown}).first->second;
    if (IsAtWork(of_group) && node.diagnosis.health == Health::kUnknown) {
      node.diagnosis = {};
    }
    return id;
  }

  std::string RemoteTrail(const Group::Trail& trail, const Endpoints& ends, Health of_group) {
    const std::string label = TrailLabel(trail.path);
    const auto host = ends.hosts.find(label);
    return Outside("remote", host == ends.hosts.end() ? label : host->second + "/" + label,
                   of_group);
  }

  // Valid until the next call.
  const KnownTrail& TrailAt(const std::filesystem::path& path) {
    // Comparing names first spares resolving each path against each other.
    const auto known = std::ranges::find_if(trails_, [&](const KnownTrail& trail) {
      const bool may_match = IsKafkaTrail(path) || trail.path.filename() == path.filename();
      return trail.path == path || (may_match && SameTrail(trail.path, path));
    });
    if (known != trails_.end()) {
      return *known;
    }
    const std::string label = TrailLabel(path);
    trails_.push_back({"trail:" + label, path, TrailSizes(path)});
    const KnownTrail& trail = trails_.back();
    FlowNode& node = nodes_[trail.id];
    node = {"trail", label, {Health::kUnknown, "no group is at work on it"}, {{"browsable", true}}};
    if (!IsKafkaTrail(path)) {
      node.facts["bytes"] = trail.sizes.BytesFrom({});
      node.facts["files"] = trail.sizes.Files();
    }
    return trail;
  }

  void Link(const std::string& from, const std::string& to, Health of_group) {
    links_.push_back({{"from", from}, {"to", to}, {"health", ToString(of_group)}});
    feeders_[to] = from;
    for (FlowNode* const end : {&nodes_[from], &nodes_[to]}) {
      if (end->kind == "trail" && IsAtWork(of_group)) {
        end->diagnosis = {};
      }
    }
  }

  // Lag passes down the path, so the group to look at is the first one that is in trouble.
  [[nodiscard]] std::string BlameUpstream(std::string id, const FlowNode& node) const {
    std::string blame;
    if (node.diagnosis.health != Health::kLagging) {
      return blame;
    }
    // Pumps can be set up to feed each other.
    for (std::size_t step = 0; step < nodes_.size() && feeders_.contains(id); ++step) {
      id = feeders_.at(id);
      const FlowNode& feeder = nodes_.at(id);
      if (id.starts_with("group:") && feeder.diagnosis.health != Health::kOk) {
        blame = fmt::format("; {} before it is {}", feeder.name, ToString(feeder.diagnosis.health));
      }
    }
    return blame;
  }

  std::chrono::seconds lag_limit_ = LagLimit();
  std::map<std::string, FlowNode> nodes_;
  std::vector<KnownTrail> trails_;
  std::map<std::string, std::string> feeders_;
  nlohmann::json links_ = nlohmann::json::array();
  Health worst_ = Health::kOk;
};

}  // namespace

nlohmann::json FlowView() {
  FlowGraph graph;
  for (const GroupStatus& group : ListStatuses(std::nullopt, "*", Tasks::kWith)) {
    graph.Add(group);
  }
  return graph.View();
}

}  // namespace trailgate
