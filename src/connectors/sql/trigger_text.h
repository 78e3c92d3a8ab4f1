#pragma once

#include <string_view>

#include "connectors/sql/tokens.h"
#include "db/catalog.h"

namespace trailgate::sql {

// Whether the body of a trigger on `table` plainly uses no row but its own, and leaves that row's
// keys alone. Any word that is not known to be harmless makes it false.
[[nodiscard]] bool KeepsToItsRow(std::string_view body, SqlSyntax syntax, const TargetTable& table);

}  // namespace trailgate::sql
