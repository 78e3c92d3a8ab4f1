#pragma once

#include <optional>

#include "db/address.h"
#include "syntax/cursor.h"
#include "syntax/variables.h"

namespace trailgate {

// A login as it was written, in a parameter file or after DBLOGIN.
struct Login {
  std::optional<Token> database;
  std::optional<Token> user;
  std::optional<Token> password;
  // It has a clause that was refused as not supported, so the rest does not add up to a login.
  bool unbuilt = false;
};

// Adds the SOURCEDB, TARGETDB, USERID and PASSWORD clauses that make up the rest of the statement.
void ParseLogin(Cursor& cursor, Login& login);

// The database that the login names, else the data source $ORACLE_SID, else `fallback`.
[[nodiscard]] std::optional<DatabaseAddress> ResolveLogin(
    const Login& login, const Variables& variables, const std::optional<DatabaseAddress>& fallback);

}  // namespace trailgate
