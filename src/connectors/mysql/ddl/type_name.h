#pragma once

#include <cstdint>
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
  // The n of TEXT(n) or VARCHAR(n).
  std::uint64_t characters = 0;
};

[[nodiscard]] TypeName ReadTypeName(Cursor& in, const Session& session);

// What a stored type of so many `characters` is under `collation`. A lax session makes a TEXT of a
// VARCHAR that is too long.
[[nodiscard]] std::string SizedFor(const std::string& stored, std::uint64_t characters,
                                   const std::string& collation);

// CONVERT TO makes a TEXT large enough for as many characters as before.
[[nodiscard]] std::string Converted(const std::string& stored, const std::string& from_collation,
                                    const std::string& to_collation);

// What a stored type becomes under the character set "binary".
[[nodiscard]] std::string AsBytes(const std::string& stored);

}  // namespace trailgate::mysql::ddl
