#pragma once

#include <string>
#include <vector>

#include "connectors/mysql/ddl/cursor.h"

namespace trailgate::mysql::ddl {

struct Lexed {
  std::vector<Token> tokens;
  // The start of the text, without any password.
  std::string shown;
  // Set if the statement is too long, or nested too deeply.
  std::string why_refused;
};

[[nodiscard]] Lexed Lex(const binlog::Query& query);

}  // namespace trailgate::mysql::ddl
