#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/mysql/connection.h"
#include "db/sql_session.h"

namespace trailgate::mysql {

// What a SQLEXEC comes to.
struct CallStatement {
  std::string sql;
  // For each ?, the place of its value in SqlCall::parameters. Empty for an output.
  std::vector<std::optional<std::size_t>> arguments;
  // Of a routine, since the server tells a CALL's only once it has run.
  std::vector<Column> results;
};

// Throws unless there is such a procedure or function, and PARAMS fits it.
[[nodiscard]] CallStatement CallOfRoutine(Connection& connection, const SqlCall& call);

// Throws if the procedure that `name` starts with can be seen to end a transaction.
void CheckLeavesTransactionOpen(Connection& connection, std::string_view name,
                                const Location& where);

}  // namespace trailgate::mysql
