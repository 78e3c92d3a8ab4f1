#pragma once

#include <functional>
#include <span>
#include <vector>

#include "base/log.h"
#include "params/settings.h"

// Which statements take a table, and what they make of its TRUNCATE.
namespace trailgate {

struct Route {
  const TableRule* rule = nullptr;
  TableName target;
  // A Replicat's TABLE, or a statement with events beside another that takes the same rows there.
  bool only_events = false;
};

// Those that only have events, then the others, each in file order. Of two with the same trail and
// target only one fires, unless ALLOWDUPTARGETMAP is set: one that names the table in full, or else
// the first.
[[nodiscard]] std::vector<Route> RoutesFor(
    const GroupSettings& settings, const ListedTable& source,
    const std::function<TableName(const TableRule&)>& target_of, Log& log);

// Why the target may hold rows that are not just copies of the source's; empty if it cannot.
[[nodiscard]] std::string WhyNotAMirror(const GroupSettings& settings,
                                        std::span<const GroupSettings> rivals, const Route& route,
                                        const ListedTable& source);

// Whether the route's target is emptied when its source is. Where no parameter says, and that could
// destroy rows which the source never had, throws. `rivals` are other groups that write there.
[[nodiscard]] bool FollowsTruncate(const GroupSettings& settings,
                                   std::span<const GroupSettings> rivals, const Route& route,
                                   const ListedTable& source);

}  // namespace trailgate
