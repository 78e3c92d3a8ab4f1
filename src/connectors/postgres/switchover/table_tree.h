#pragma once

#include <span>
#include <vector>

#include "connectors/postgres/table_directory.h"

namespace trailgate::postgres {

// Those of these tables that exist, and all their partitions.
[[nodiscard]] std::vector<Oid> WithPartitions(const TableDirectory& directory,
                                              std::span<const TableName> tables);

}  // namespace trailgate::postgres
