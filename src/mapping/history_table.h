#pragma once

#include <memory>

#include "model/table_definition.h"
#include "params/rules.h"

namespace trailgate {

// The table that an INSERTALLRECORDS `map` of `source` fills: its columns without their rules, and
// those that the COLMAP adds. Throws if a fact about the change would replace a source column.
[[nodiscard]] std::shared_ptr<const TableDefinition> HistoryDefinition(
    const TableDefinition& source, const TableRule& map);

}  // namespace trailgate
