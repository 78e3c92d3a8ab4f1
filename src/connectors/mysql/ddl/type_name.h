#pragma once

#include <string>

#include "connectors/mysql/ddl/cursor.h"
#include "connectors/mysql/ddl/session.h"

namespace trailgate::mysql::ddl {

struct TypeName {
  // As the catalog's COLUMN_TYPE spells it.
  std::string stored;
  // What makes it on a copy.
  std::string sql;
  // If the name implies one, as NCHAR does.
  std::string charset;
  bool is_serial = false;
};

[[nodiscard]] TypeName ReadTypeName(Cursor& in, const Session& session);

// What a stored type becomes under the character set "binary".
[[nodiscard]] std::string AsBytes(const std::string& stored);

}  // namespace trailgate::mysql::ddl
