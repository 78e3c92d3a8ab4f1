#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "db/table_load.h"

// For INFO, which asks no database: the target tables that a Replicat is not keeping up, because
// they are being loaded or repaired. The target has the record that counts.
namespace trailgate {

void WriteHeldTables(std::string_view replicat, const TableLoads& loads);

// Whoever locks it may work on those tables.
[[nodiscard]] std::filesystem::path LoadLockPath(std::string_view replicat);

// One line that names them; empty if there are none.
[[nodiscard]] std::string DescribeHeldTables(std::string_view replicat);

}  // namespace trailgate
