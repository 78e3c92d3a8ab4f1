#pragma once

#include "connectors/mysql/connection.h"

namespace trailgate::mysql {

// No session can turn triggers off, so each must ask for itself whether Replicat is writing.
// Returns whether the table has any. Throws if one does not ask, or if the login cannot tell.
[[nodiscard]] bool CheckTriggers(Connection& connection, const TableName& table);

}  // namespace trailgate::mysql
