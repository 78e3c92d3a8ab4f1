#pragma once

#include <string>
#include <vector>

#include "home/status.h"
#include "syntax/cursor.h"

namespace trailgate {

// Reads the rest of a START command, and returns it as options of `trailgate run`.
[[nodiscard]] std::vector<std::string> ParseStartOptions(Cursor& arguments,
                                                         const std::vector<GroupStatus>& groups);

}  // namespace trailgate
