#pragma once

#include <string>
#include <vector>

#include "model/ddl.h"

namespace trailgate {

// Each much as SQL would put it: "DROP COLUMN note".
[[nodiscard]] std::vector<std::string> DescribeSchemaChanges(const Ddl& ddl);

// A statement with nothing in it but the table and the changes. It is for reading, not to be run.
[[nodiscard]] std::string RestateDdl(const Ddl& ddl);

}  // namespace trailgate
