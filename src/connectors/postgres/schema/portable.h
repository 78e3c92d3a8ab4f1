#pragma once

#include "connectors/postgres/result.h"
#include "model/table_definition.h"

// Fills in what any engine can read of a table, from the rows of catalog_queries.h.
namespace trailgate::postgres {

void AddPortableColumn(const ResultRow& row, int server_version, TableDefinition& table);
void AddPortableIndex(const ResultRow& row, TableDefinition& table);
void AddPortableForeignKey(const ResultRow& row, TableDefinition& table);

}  // namespace trailgate::postgres
