#pragma once

#include "base/log.h"
#include "connectors/postgres/connection.h"
#include "connectors/postgres/schema/blueprint.h"

namespace trailgate::postgres {

// As TableMaker::AddPartitions().
bool AddPartitionsTo(Connection& connection, const Blueprint& table, Log& log);

}  // namespace trailgate::postgres
