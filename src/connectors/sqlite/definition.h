#pragma once

#include <memory>
#include <string>
#include <vector>

#include "db/address.h"
#include "db/definition_reader.h"

namespace trailgate::sqlite {

// Another SQLite file can take a table's own statements, with all that they say.
struct SqliteDefinition : TableDefinition {
  struct OwnIndex {
    std::string name;
    bool unique = false;
    // From the opening bracket on.
    std::string body;
  };

  // Its CREATE TABLE, from the opening bracket on.
  std::string body;
  // Those that a CREATE INDEX made.
  std::vector<OwnIndex> own_indexes;
  // The tables that its foreign keys name, portable or not.
  std::vector<TableName> parents;
};

[[nodiscard]] std::unique_ptr<DefinitionReader> OpenDefinitionReader(
    const DatabaseAddress& address);

}  // namespace trailgate::sqlite
