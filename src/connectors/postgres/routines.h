#pragma once

#include "connectors/postgres/connection.h"
#include "connectors/sql/user_query.h"

namespace trailgate::postgres {

// The statement that calls the procedure or function that `call` names. Throws unless exactly one
// of that name takes its parameters.
[[nodiscard]] sql::UserQuery CallOfRoutine(Connection& connection, const SqlCall& call);

}  // namespace trailgate::postgres
