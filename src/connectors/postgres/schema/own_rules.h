#pragma once

#include <vector>

#include "connectors/postgres/connection.h"
#include "db/table_maker.h"

namespace trailgate::postgres {

// Checks, NOT NULL and unique indexes. None unless the source is PostgreSQL too.
[[nodiscard]] std::vector<TableMaker::OwnRule> FindOwnRules(Connection& connection,
                                                            const TableMaker::NewTable& table);

}  // namespace trailgate::postgres
