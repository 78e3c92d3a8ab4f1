#pragma once

#include <optional>
#include <string>

#include "connectors/mysql/connection.h"
#include "connectors/sql/present_table.h"

namespace trailgate::mysql {

// Empty if there is no such table. Of its links it has only its own.
[[nodiscard]] std::optional<sql::PresentTable> ReadPresentTable(Connection& connection,
                                                                const TableName& name);

// Those that other tables have to it. MariaDB opens every table to find them.
void AddInboundLinks(Connection& connection, sql::PresentTable& table);

// Changes with the table's definition and with nothing else, also when the table comes or goes.
[[nodiscard]] std::string DigestOfTable(Connection& connection, const TableName& table);

}  // namespace trailgate::mysql
