#pragma once

#include <optional>
#include <vector>

#include "connectors/postgres/connection.h"
#include "connectors/sql/tokens.h"

namespace trailgate::postgres {

// As PreparedCall::Reads(). Every name in the statement is taken for all that it could be, so a
// table too many is possible, and one too few is not.
[[nodiscard]] std::optional<std::vector<TableName>> TablesRead(
    Connection& connection, const std::vector<sql::SqlToken>& tokens);

// It has no join and no subquery.
[[nodiscard]] bool ReadsOneTable(const std::vector<sql::SqlToken>& tokens);

}  // namespace trailgate::postgres
