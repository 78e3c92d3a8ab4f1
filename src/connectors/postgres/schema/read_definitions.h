#pragma once

#include <memory>
#include <span>
#include <vector>

#include "connectors/postgres/schema/definition.h"

namespace trailgate::postgres {

// In the same order. Takes the same few queries for any number of tables.
[[nodiscard]] std::vector<std::shared_ptr<const PostgresDefinition>> ReadDefinitions(
    Connection& connection, std::span<const TableName> tables);

}  // namespace trailgate::postgres
