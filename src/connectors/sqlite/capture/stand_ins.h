#pragma once

#include "connectors/sqlite/database.h"

namespace trailgate::sqlite {

// A file that Replicat writes to may be an Extract's source as well. With triggers turned off, only
// TEMP ones fire, so this gives the connection a TEMP copy of each capture trigger, in place of any
// earlier copies. Returns the schema version that they belong to.
std::int64_t MakeStandInTriggers(const Database& database);

}  // namespace trailgate::sqlite
