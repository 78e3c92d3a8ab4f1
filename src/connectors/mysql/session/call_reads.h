#pragma once

#include <optional>
#include <vector>

#include "connectors/mysql/connection.h"
#include "connectors/sql/tokens.h"

namespace trailgate::mysql {

// As PreparedCall::Reads(). It goes by names alone, so it may list too many tables.
[[nodiscard]] std::optional<std::vector<TableName>> TablesRead(
    Connection& connection, const std::vector<sql::SqlToken>& tokens);

}  // namespace trailgate::mysql
