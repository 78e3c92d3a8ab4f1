#pragma once

#include <optional>

#include "connectors/postgres/connection.h"
#include "connectors/sql/present_table.h"

namespace trailgate::postgres {

// Needs a search path of pg_catalog alone. Empty if there is no such table. A part's `sql` is its
// constraint's definition, or else what follows the table's name in CREATE INDEX.
[[nodiscard]] std::optional<sql::PresentTable> ReadPresentTable(Connection& connection,
                                                                const TableName& name);

}  // namespace trailgate::postgres
