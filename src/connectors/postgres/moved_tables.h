#pragma once

#include <map>

#include "connectors/postgres/capture_starts.h"
#include "connectors/postgres/table_directory.h"

namespace trailgate::postgres {

// A table that is renamed or attached brings rows to a name under which the log does not show them.
// Returns the records that make the capture of each such table start again now.
[[nodiscard]] std::map<Oid, CaptureStart> StartsOfMovedTables(
    Connection& connection, const TableDirectory& directory, const TableSelection& selection,
    const std::map<Oid, CaptureStart>& starts);

}  // namespace trailgate::postgres
