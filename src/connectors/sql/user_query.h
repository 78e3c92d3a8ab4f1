#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "connectors/sql/tokens.h"
#include "db/sql_session.h"

namespace trailgate::sql {

// One place in a statement at which a parameter is bound.
struct Placeholder {
  enum class Beside : std::uint8_t { kOther, kArithmetic, kEquals };

  // Index into SqlCall::parameters.
  std::size_t parameter = 0;
  Beside beside = Beside::kOther;
};

// A SQLEXEC statement, in the form that an engine prepares.
struct UserQuery {
  // Each placeholder has a number of its own, so that each can have its own type.
  std::string sql;
  std::vector<Placeholder> placeholders;
  std::vector<std::string> into_names;
  // Of the statement as it was written.
  std::vector<SqlToken> tokens;
};

// Gives each placeholder as a ? with no number.
inline constexpr char kBareMarker = '\0';

// Placeholders become `marker` and a number from 1. The result views the call's text. Throws unless
// that is one statement, which leaves transactions alone and uses each parameter and no other.
[[nodiscard]] UserQuery ReadUserQuery(const SqlCall& call, SqlSyntax syntax, char marker);

// Gives `results` the names after INTO, if there were any.
void NameResults(const UserQuery& query, const Location& where, std::vector<Column>& results);

// The place of the parameter of that name, in any letter case.
[[nodiscard]] std::optional<std::size_t> FindParameter(const SqlCall& call, std::string_view name);

// The place of the parameter for the `number`th placeholder or argument, counting from 1.
[[nodiscard]] std::optional<std::size_t> NumberedParameter(const SqlCall& call, std::size_t number);

}  // namespace trailgate::sql
