#pragma once

#include "connectors/postgres/connection.h"
#include "db/capture_setup.h"

namespace trailgate::postgres {

// As in CaptureSetup.
[[nodiscard]] OldRows FindOldRows(Connection& connection, const NewColumn& column);

}  // namespace trailgate::postgres
