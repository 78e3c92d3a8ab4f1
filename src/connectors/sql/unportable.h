#pragma once

#include <memory>
#include <vector>

#include "model/table_definition.h"

namespace trailgate::sql {

// What copies of these tables in another engine lack. It may name nothing.
[[nodiscard]] NotCarried ListUnportable(
    const std::vector<std::shared_ptr<const TableDefinition>>& tables);

}  // namespace trailgate::sql
