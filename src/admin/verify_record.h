#pragma once

#include <nlohmann/json_fwd.hpp>

#include "admin/row_data.h"
#include "home/group.h"
#include "home/status.h"

namespace trailgate {

// Keeps a Replicat's "verification" view in the home. One that `is_partial` replaces only the
// results of its own tables. Returns false if it could not be kept.
[[nodiscard]] bool RecordVerification(nlohmann::json view, bool is_partial);

// Of those that a Replicat fills, as each was last verified.
[[nodiscard]] std::size_t CountDifferingTables(const Group& replicat);

[[nodiscard]] nlohmann::json LastVerifyView(const GroupStatus& listed, RowData row_data);

}  // namespace trailgate
