#pragma once

#include <string>

#include "db/write_plan.h"

namespace trailgate::sql {

// The line break keeps a comment at its end from swallowing the rest of the statement.
[[nodiscard]] inline std::string Bracketed(const ComputedColumn& column) {
  return '(' + column.sql + "\n)";
}

}  // namespace trailgate::sql
