#pragma once

#include <functional>
#include <string>
#include <vector>

#include "connectors/mysql/connection.h"
#include "model/schema.h"

namespace trailgate::mysql {

// From 9.6, MySQL carries out the actions above its storage engine, unless it is told not to.
[[nodiscard]] bool LogsCascades(Connection& connection);

// Those of the tables in `schemas` that are wanted. None if the server logs what its cascades do.
[[nodiscard]] std::vector<UnloggedCascade> ReadUnloggedCascades(
    Connection& connection, const std::vector<std::string>& schemas,
    const std::function<bool(const TableName& child)>& wants);

// Those of which `table` is the child, and all that its changes can set off.
[[nodiscard]] std::vector<UnloggedCascade> CascadesAround(const TableName& table,
                                                          const std::vector<UnloggedCascade>& all);

}  // namespace trailgate::mysql
