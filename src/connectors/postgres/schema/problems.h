#pragma once

#include <span>
#include <vector>

#include "connectors/postgres/connection.h"
#include "db/table_maker.h"

namespace trailgate::postgres {

// TableMaker::Problems(). `replica_role`: the login may turn triggers and cascades off.
[[nodiscard]] std::vector<Error> FindCreationProblems(Connection& connection,
                                                      std::span<const TableMaker::NewTable> tables,
                                                      bool replica_role);

}  // namespace trailgate::postgres
