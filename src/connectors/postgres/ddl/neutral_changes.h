#pragma once

#include <vector>

#include "connectors/postgres/ddl/table_change.h"
#include "model/ddl.h"

namespace trailgate::postgres {

// Empty if there is nothing for any copy to do. A key or parent has its place among Ddl::others as
// `other`, and a new column may have `old_rows`.
[[nodiscard]] std::vector<SchemaChange> NeutralChanges(const TableChange& change);

// Whether the log carries the column that `fields` describes.
[[nodiscard]] bool IsLoggedColumn(const Fields& fields, const TableChange& change);

}  // namespace trailgate::postgres
