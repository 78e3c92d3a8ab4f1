#pragma once

#include "connectors/postgres/schema/definition.h"
#include "connectors/postgres/schema/dependencies.h"

// The parts of a StoredTable, from the rows of catalog_queries.h.
namespace trailgate::postgres {

[[nodiscard]] StoredTable ReadStoredTable(const ResultRow& row, Dependencies& dependencies);

// What its generation needs is added to `table_needs`.
[[nodiscard]] StoredTable::Column ReadStoredColumn(const ResultRow& row, Dependencies& dependencies,
                                                   Needs& table_needs);
[[nodiscard]] Clause ReadStoredCheck(const ResultRow& row, Dependencies& dependencies);
[[nodiscard]] StoredTable::Index ReadStoredIndex(const ResultRow& row, Dependencies& dependencies);
[[nodiscard]] StoredTable::ForeignKey ReadStoredForeignKey(const ResultRow& row);

}  // namespace trailgate::postgres
