#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "connectors/postgres/connection.h"

// PostgreSQL's log names no user, so a trigger puts the name there: before a transaction's first
// change, it inserts the login into a published table of ours. The row's key keeps the transaction
// from doing so twice, and the row is deleted again at the commit.
//
// A message or a setting would be cheaper, but any role can write those. Being a row, the name is
// also rolled back with a savepoint, and written again by the next statement.
namespace trailgate::postgres {

// In kSchema or kAdminSchema. Its columns are the transaction and the login.
inline constexpr std::string_view kUserLogTable = "transaction_user";
// On each table that records its users.
inline constexpr std::string_view kUserTrigger = "trailgate_user";

// Creates the table and the triggers' function in `schema`, which must exist.
[[nodiscard]] std::string CreateUserLogSql(std::string_view schema, int server_version);

// The statement by which that function, or another with its rights, records the login.
[[nodiscard]] std::string NoteUserSql(std::string_view schema);

// Tests whether the role `owner` could already decide what is captured. Anybody might create a
// schema with one of our names, so only such a role's objects count as ours.
[[nodiscard]] std::string IsTrustedSql(std::string_view owner);

// Gives the OID of each function that records users.
[[nodiscard]] std::string UserFunctionsSql();

// Tests whether pg_trigger `g` calls one before every kind of write, enabled or not.
[[nodiscard]] std::string IsUserTriggerSql();

// The schema of that function, a superuser's if there are two; empty if there is none.
[[nodiscard]] std::optional<std::string> FindUserLog(Connection& connection);

[[nodiscard]] bool HasTrustedOwner(Connection& connection, Oid table);

}  // namespace trailgate::postgres
