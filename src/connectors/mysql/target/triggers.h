#pragma once

#include "connectors/mysql/connection.h"
#include "db/catalog.h"

namespace trailgate::mysql {

// No session can turn triggers off, so each must ask for itself whether Replicat is writing.
// Throws if one does not ask, or if the login cannot tell. The table's keys must be known.
void DescribeTriggers(Connection& connection, TargetTable& described);

}  // namespace trailgate::mysql
