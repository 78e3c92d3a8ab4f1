#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "connectors/mysql/connection.h"
#include "connectors/mysql/ddl/outline.h"
#include "model/schema.h"

namespace trailgate::mysql {

// From 9.6, MySQL carries out the actions above its storage engine, unless it is told not to.
[[nodiscard]] bool LogsCascades(Connection& connection);

// The tables that have foreign keys.
[[nodiscard]] std::set<TableName> ListChildren(Connection& connection, const std::string& schema);

// Adds those of the table's keys that have an action.
void AddCascadesOf(Connection& connection, const TableName& child, const ddl::OutlineTable& table,
                   std::vector<UnloggedCascade>& cascades);

// Those of the tables in `schemas` that are wanted. None if the server logs what its cascades do.
[[nodiscard]] std::vector<UnloggedCascade> ReadUnloggedCascades(
    Connection& connection, const std::vector<std::string>& schemas,
    const std::function<bool(const TableName& child)>& wants);

// Those of which `table` is the child, and all that its changes can set off.
[[nodiscard]] std::vector<UnloggedCascade> CascadesAround(const TableName& table,
                                                          const std::vector<UnloggedCascade>& all);

}  // namespace trailgate::mysql
