#pragma once

#include <nlohmann/json_fwd.hpp>

#include "home/group.h"
#include "home/status.h"

// What INFO and its kin show, as data. Nothing here connects to a database.
namespace trailgate {

// RFC 3339 in the local time zone; null for an unknown time.
[[nodiscard]] nlohmann::json TimeView(Timestamp time);

[[nodiscard]] nlohmann::json PositionView(const std::filesystem::path& trail,
                                          const TrailPosition& position);

// Each of kCountFields, and "operations".
[[nodiscard]] nlohmann::json CountsView(const FlowCounts& counts);

[[nodiscard]] nlohmann::json ManagerView();

// One row of INFO ALL.
[[nodiscard]] nlohmann::json SummaryView(const GroupStatus& group);

// The summary, and where the group stands.
[[nodiscard]] nlohmann::json GroupView(const GroupStatus& listed, const Group& group);

// Adds the "end" of a trail that is not remote to its view, or the "reason" why that is not known.
void AddEndOfTrail(const std::filesystem::path& trail, nlohmann::json& view);

// Each trail that the group writes, and where it ends if it is in this home.
[[nodiscard]] nlohmann::json OutputsView(const Group& group);

// Its earlier runs, and its files.
[[nodiscard]] nlohmann::json DetailView(const Group& group, const Status& status);

}  // namespace trailgate
