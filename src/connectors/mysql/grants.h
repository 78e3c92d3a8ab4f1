#pragma once

#include <string>
#include <string_view>

#include "connectors/mysql/connection.h"

namespace trailgate::mysql {

// Whether the login has it on the table, which need not exist, itself or through an active role.
[[nodiscard]] bool HasPrivilege(Connection& connection, std::string_view privilege,
                                const TableName& table);

// The statement that gives them to this login. `scope` is as after ON.
[[nodiscard]] std::string GrantSql(Connection& connection, std::string_view privileges,
                                   std::string_view scope);

}  // namespace trailgate::mysql
