#pragma once

#include <string>

#include "connectors/sqlite/conflict_store.h"
#include "connectors/sqlite/load_store.h"
#include "connectors/sqlite/path_store.h"

namespace trailgate::sqlite {

// Whether it is one of the tables that Replicats keep beside a checkpoint table.
[[nodiscard]] inline bool IsOwnTable(const Database& database, const std::string& name) {
  return IsLoadTable(database, name) || IsConflictTable(database, name) ||
         IsPathTable(database, name);
}

}  // namespace trailgate::sqlite
