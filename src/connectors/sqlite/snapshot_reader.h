#pragma once

#include <memory>

#include "connectors/sqlite/database.h"
#include "db/snapshot.h"

namespace trailgate::sqlite {

// Reads what `database` shows. The caller sees to it that this does not change.
[[nodiscard]] std::unique_ptr<SnapshotReader> MakeSnapshotReader(Database database);

}  // namespace trailgate::sqlite
