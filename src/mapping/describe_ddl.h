#pragma once

#include <string>

#include "model/ddl.h"

namespace trailgate {

// One of `ddl`'s changes, much as SQL would put it: "DROP COLUMN note".
[[nodiscard]] std::string DescribeSchemaChange(const Ddl& ddl, const SchemaChange& change);

// A statement with nothing in it but the table and the changes. It is for reading, not to be run.
[[nodiscard]] std::string RestateDdl(const Ddl& ddl);

}  // namespace trailgate
