#pragma once

#include <string>
#include <vector>

#include "connectors/mysql/connection.h"
#include "db/catalog.h"

namespace trailgate::mysql {

// No session can turn triggers off, so each must ask for itself whether Replicat is writing.
// Returns their bodies. Throws if one does not ask, or if the login cannot tell.
[[nodiscard]] std::vector<std::string> CheckTriggers(Connection& connection,
                                                     const TableName& table);

// Checks them, and notes what they may touch. The table's keys must be known.
void DescribeTriggers(Connection& connection, TargetTable& described);

}  // namespace trailgate::mysql
