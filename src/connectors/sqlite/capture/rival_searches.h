#pragma once

#include <string>
#include <vector>

#include "connectors/sqlite/capture/source_table.h"
#include "model/record.h"

namespace trailgate::sqlite {

// For each unique key, a condition that finds the row which shares it with NEW.
[[nodiscard]] std::vector<std::string> RivalSearches(const SourceTable& table, Operation operation);

// Whether it is an expression or a generated column.
[[nodiscard]] bool IsComputed(const SourceTable& table, const SourceIndex::Term& term);

}  // namespace trailgate::sqlite
