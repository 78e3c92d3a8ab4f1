#pragma once

#include <memory>
#include <span>
#include <vector>

#include "connectors/postgres/schema/definition.h"
#include "db/address.h"

namespace trailgate::postgres {

// DefinitionReader::ListNotCarried(), for the database at `source`.
[[nodiscard]] std::vector<NotCarried> FindNotCarried(
    Connection& connection, const DatabaseAddress& source,
    std::span<const std::shared_ptr<const PostgresDefinition>> tables,
    const DatabaseAddress& target);

}  // namespace trailgate::postgres
