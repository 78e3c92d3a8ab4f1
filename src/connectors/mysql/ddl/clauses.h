#pragma once

#include <optional>

#include "connectors/mysql/ddl/table_edit.h"

// Each reads to the end of the statement. A clause that it does not know has the statement refused,
// and the others still reach the outline.
namespace trailgate::mysql::ddl {

// What follows the name in CREATE TABLE.
void ReadDefinition(Scene& scene, TableEdit& edit);

// What ALTER TABLE does beyond its own table.
struct Alteration {
  std::optional<TableName> new_name;
  // It has got the rows of a partition, or given up its own.
  std::optional<TableName> partner;
};

// What follows the name in ALTER TABLE.
[[nodiscard]] Alteration ReadAlteration(Scene& scene, TableEdit& edit);

}  // namespace trailgate::mysql::ddl
