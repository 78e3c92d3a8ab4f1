#pragma once

#include <cstdint>

#include "connectors/postgres/connection.h"
#include "model/schema.h"

namespace trailgate::postgres {

// Gives the columns of `schema` the numbers that they had in that transaction, or have now without
// one, as far as today's catalog tells. The log itself has only their names.
void NumberColumns(Connection& connection, TableSchema& schema, std::uint64_t transaction_id = 0);

}  // namespace trailgate::postgres
