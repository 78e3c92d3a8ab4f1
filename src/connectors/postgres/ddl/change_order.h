#pragma once

#include <vector>

#include "connectors/postgres/ddl/table_change.h"

namespace trailgate::postgres {

// Puts the changes of one command in an order in which a copy can make them one by one.
[[nodiscard]] std::vector<TableChange> InWorkableOrder(std::vector<TableChange> changes);

}  // namespace trailgate::postgres
