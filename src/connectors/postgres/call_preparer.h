#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/postgres/connection.h"
#include "connectors/sql/user_query.h"

namespace trailgate::postgres {

inline constexpr sql::SqlSyntax kDialect{.has_postgres_quoting = true};

// A user's call, prepared on the server.
struct CallStatement {
  std::string name;
  std::vector<sql::Placeholder> placeholders;
  std::vector<Column> results;
  // As in PreparedCall.
  std::optional<std::vector<TableName>> reads;
  // It reads at most one table, once.
  bool is_simple = false;
};

// Leaves an open transaction as it was, even if it throws.
[[nodiscard]] CallStatement PrepareCall(Connection& connection, const SqlCall& call,
                                        const std::string& name);

// The server's refusal of SQL that a user wrote at `where`.
[[nodiscard]] Error RejectedSql(const Result& failure, const Location& where);

}  // namespace trailgate::postgres
