#pragma once

#include <optional>

#include "connectors/postgres/connection.h"

// Turning on the logging of schema changes, and knowing that it has stayed on.
//
// Nothing is logged when an event trigger is dropped or disabled. So the versions of the triggers'
// catalog rows are kept as a seal, in the comment of our publication, which outlives our schema.
namespace trailgate::postgres {

// Changes nothing.
[[nodiscard]] std::optional<Error> FindDdlProblem(Connection& connection);

// Throws that problem. Returns whether it was off until now. The publications must exist.
bool SetUpDdl(Connection& connection);

// Throws unless every change since the set-up has been logged.
void CheckDdlSeal(Connection& connection);

// Whether only a superuser can write to the table.
[[nodiscard]] bool IsSuperusersTable(Connection& connection, Oid table);

}  // namespace trailgate::postgres
