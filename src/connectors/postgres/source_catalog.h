#pragma once

#include <memory>
#include <vector>

#include "connectors/postgres/connection.h"
#include "model/schema.h"
#include "model/table_selection.h"

namespace trailgate::postgres {

// CaptureSetup::DescribeTables(), sorted by name.
[[nodiscard]] std::vector<std::shared_ptr<const TableSchema>> DescribeSourceTables(
    Connection& connection, const TableSelection& selection);

}  // namespace trailgate::postgres
