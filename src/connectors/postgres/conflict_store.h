#pragma once

#include "connectors/postgres/own_table.h"

namespace trailgate::postgres {

[[nodiscard]] OwnTable ConflictTableBeside(Connection& connection,
                                           const TableName& checkpoint_table);

// Between transactions, unless it exists. Returns its name.
TableName CreateConflictTable(Connection& connection, const TableName& checkpoint_table);

}  // namespace trailgate::postgres
