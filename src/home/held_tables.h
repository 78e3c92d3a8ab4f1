#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "home/group.h"

// For INFO, which asks no database: the target tables that a Replicat is not keeping up, because
// they are being loaded or repaired. The target has the record that counts.
namespace trailgate {

void WriteHeldTables(const Group& replicat, const std::vector<std::string>& tables);

// One line that names them; empty if there are none.
[[nodiscard]] std::string DescribeHeldTables(std::string_view replicat);

}  // namespace trailgate
