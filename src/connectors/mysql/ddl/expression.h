#pragma once

#include <string>
#include <vector>

#include "connectors/mysql/ddl/cursor.h"
#include "connectors/mysql/ddl/session.h"

// Writes expressions anew from their tokens. A word that is not known to be harmless becomes a
// quoted name, and a call of such a word has the statement refused.
namespace trailgate::mysql::ddl {

struct Expression {
  Tokens tokens;
  std::string sql;
  // The same statement would give another value on another server.
  bool is_volatile = false;
  bool reads_clock = false;
};

// One in parentheses, which it keeps.
[[nodiscard]] Expression ReadGroup(Cursor& in, const Session& session);

// What follows DEFAULT or ON UPDATE.
[[nodiscard]] Expression ReadOperand(Cursor& in, const Session& session);

// All that is left of the statement, without the places and engines of the partitions.
[[nodiscard]] std::string ReadPartitioning(Cursor& in, const Session& session);

// (`a`, `b`)
[[nodiscard]] std::string NamesSql(const std::vector<std::string>& names);

[[nodiscard]] bool IsAsciiText(std::string_view text);

}  // namespace trailgate::mysql::ddl
