#pragma once

#include "connectors/postgres/ddl/table_change.h"
#include "model/ddl.h"

// What a change did to rows, of which PostgreSQL logs nothing.
namespace trailgate::postgres {

// Gives each new column the `old_rows` that the catalog has for it.
void NoteOldRows(TableChange& change);

// Of a table that was there before. `may_compute` is as StatementText::MayComputeColumns().
[[nodiscard]] Ddl::Rewrite RewriteOf(const TableChange& change, bool may_compute);

[[nodiscard]] bool OnlyRemovesPartitions(const TableChange& change);

}  // namespace trailgate::postgres
