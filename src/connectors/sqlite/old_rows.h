#pragma once

#include "connectors/sqlite/database.h"
#include "db/capture_setup.h"

namespace trailgate::sqlite {

// As in CaptureSetup.
[[nodiscard]] OldRows FindOldRows(const Database& database, const NewColumn& column);

}  // namespace trailgate::sqlite
