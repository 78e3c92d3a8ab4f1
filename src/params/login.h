#pragma once

#include <optional>

#include "db/address.h"
#include "syntax/cursor.h"
#include "syntax/variables.h"

namespace trailgate {

// After ENCRYPTKEY: the home's own key.
inline constexpr std::string_view kDefaultKey = "DEFAULT";

// A login as it was written, in a parameter file or after DBLOGIN.
struct Login {
  std::optional<Token> database;
  std::optional<Token> user;
  std::optional<Token> password;
  std::optional<Token> alias;
  std::optional<Token> domain;
  // Empty unless the password is encrypted.
  std::string password_key;
  // It has a clause that was refused as not supported, so the rest does not add up to a login.
  bool unbuilt = false;
};

// Adds the clauses of a login that make up the rest of the statement.
void ParseLogin(Cursor& cursor, Login& login);

// The database that the login names, else the data source $ORACLE_SID, else `fallback`. An alias
// or an encrypted password is left for WithCredentials().
[[nodiscard]] std::optional<DatabaseAddress> ResolveLogin(
    const Login& login, const Variables& variables, const std::optional<DatabaseAddress>& fallback);

// Throws unless the credential store can hold this user: name[@database], as after USERID.
void CheckStoredUser(const Token& user);

// Puts such a user in place of the address's alias. A database that SOURCEDB or TARGETDB named
// comes before the user's own.
[[nodiscard]] DatabaseAddress WithStoredUser(DatabaseAddress address, const std::string& user,
                                             const Variables& variables);

}  // namespace trailgate
