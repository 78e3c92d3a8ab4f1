#pragma once

#include <string>
#include <vector>

#include "connectors/sql/tokens.h"

// Rewrites what parameter files written for Oracle say into what other engines take.
namespace trailgate::sql {

// FROM DUAL reads a subquery of one row.
void ReplaceDual(std::vector<SqlToken>& tokens);

// Removes INTO name, ... after SELECT or RETURNING, and returns the names.
[[nodiscard]] std::vector<std::string> TakeIntoNames(std::vector<SqlToken>& tokens);

// BEGIN statement; ... END, rather than the start of a transaction.
[[nodiscard]] bool IsBlock(const std::vector<SqlToken>& tokens);

// A block that only calls one procedure becomes CALL procedure(...).
void ReplaceCallBlock(std::vector<SqlToken>& tokens);

[[nodiscard]] std::string Joined(const std::vector<SqlToken>& tokens);

}  // namespace trailgate::sql
