#pragma once

#include <string>
#include <vector>

#include "admin/request.h"
#include "home/status.h"

namespace trailgate {

// Reads the rest of a START command, and returns it as options of `trailgate run`.
[[nodiscard]] std::vector<std::string> ParseStartOptions(const Request& request,
                                                         const std::vector<GroupStatus>& groups);

}  // namespace trailgate
