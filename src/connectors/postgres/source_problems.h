#pragma once

#include <vector>

#include "connectors/postgres/connection.h"
#include "model/table_selection.h"

// CaptureSetup::Problems(), in two halves.
namespace trailgate::postgres {

// `connection` is to `address`.
[[nodiscard]] std::vector<Error> FindServerProblems(Connection& connection,
                                                    const DatabaseAddress& address);

[[nodiscard]] std::vector<Error> FindTableProblems(Connection& connection,
                                                   const TableSelection& selection);

}  // namespace trailgate::postgres
