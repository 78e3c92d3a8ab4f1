#pragma once

#include <optional>
#include <span>
#include <vector>

#include "admin/cutover/cutover.h"
#include "admin/sync/new_groups.h"
#include "copy/table_flow.h"

namespace trailgate {

// What a cut-over works on, once nothing is known to stand in its way.
struct CutoverPlan {
  // They point into the feed.
  std::vector<TableFlow> flows;
  std::optional<NewGroups> reverse;

  // Each once. Histories are not among the targets.
  [[nodiscard]] std::vector<TableName> Sources() const;
  [[nodiscard]] std::vector<TableName> Targets() const;
};

// Shows every problem, and throws if there is one. It may move the target's counters forward, and
// changes nothing else.
[[nodiscard]] CutoverPlan PlanCutover(const Feed& feed, const CutoverRequest& request, Log& log);

// Throws unless the feed has the tables that it had when the plan was made, and all are joined.
void RequireSameTables(const Feed& feed, const CutoverPlan& plan);

// Moves the target's counters up to the source's, and returns how many it has seen to.
std::size_t CarryCounters(const Feed& feed, const CutoverPlan& plan, Log& log);

}  // namespace trailgate
