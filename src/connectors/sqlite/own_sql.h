#pragma once

#include <string>
#include <string_view>

#include "connectors/sqlite/create_sql.h"
#include "connectors/sqlite/definition.h"

// A SQLite table's own statements, for its copy in another file.
namespace trailgate::sqlite {

// The body of its CREATE TABLE or of one of its indexes, for a copy called `copy`. Foreign keys
// point at the copies of their parents, and are left out where there is none.
[[nodiscard]] std::string BodyForCopy(std::string_view body, const SqliteDefinition& original,
                                      const std::string& copy, const ParentFinder& parent_of);

}  // namespace trailgate::sqlite
