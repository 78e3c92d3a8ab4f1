#pragma once

#include <span>

#include "connectors/postgres/connection.h"

// A NOT VALID check is waived by putting a condition that always holds in front of it. So the
// catalog itself remembers it, through any crash or rename.
namespace trailgate::postgres {

// Both take in the tables' partitions, and pass over a table that the login does not own.
void WaiveChecksOf(Connection& connection, std::span<const TableName> tables);
void RestoreChecksOf(Connection& connection, std::span<const TableName> tables);

}  // namespace trailgate::postgres
