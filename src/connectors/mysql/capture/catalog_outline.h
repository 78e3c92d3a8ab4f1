#pragma once

#include <string>
#include <vector>

#include "connectors/mysql/connection.h"
#include "connectors/mysql/ddl/outline.h"

// Outlines as the catalog gives them now, so far as the login may see.
namespace trailgate::mysql {

[[nodiscard]] ddl::OutlineDatabase ReadOutline(Connection& connection, const std::string& database);

// In order of name. None if the table is gone.
[[nodiscard]] std::vector<ddl::OutlineKey> ReadForeignKeys(Connection& connection,
                                                           const TableName& child);

}  // namespace trailgate::mysql
