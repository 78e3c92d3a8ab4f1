#pragma once

#include <string>
#include <vector>

#include "model/table_definition.h"

namespace trailgate::sql {

// MySQL limits the bytes of a key and of a row, by what the columns could hold. This narrows the
// texts of keys in `types`, and moves other long texts out of the row.
void FitMysqlWidths(const TableDefinition& table, std::vector<std::string>& types);

}  // namespace trailgate::sql
