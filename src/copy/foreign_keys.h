#pragma once

#include "copy/handover.h"
#include "model/table_definition.h"

namespace trailgate {

// Whether a key of `child` names a parent that the source has yet to make, and that will be copied
// then. `starts` is from CaptureStarts().
[[nodiscard]] bool AwaitsParent(const ListedTable& child, const TableDefinition& definition,
                                const Feed& feed, CaptureSetup& source,
                                const std::map<TableName, Csn>& starts);

// Gives the tables that loads have made their foreign keys, at a moment when all tables are as of
// one transaction. If the Replicat cannot be brought to such a moment, they go on waiting.
void AddWaitingForeignKeys(const Feed& feed, Handover& handover, Log& log);

}  // namespace trailgate
