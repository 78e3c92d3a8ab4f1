#pragma once

#include "connectors/mysql/catalog.h"
#include "connectors/mysql/schema/create_table_text.h"
#include "model/table_definition.h"

namespace trailgate::mysql {

struct MySqlDefinition : TableDefinition {
  CreateTableText text;
  bool is_from_mariadb = false;
};

// Adds the column to `table`, with what of it no other engine can have.
void DefineColumn(const CatalogColumn& column, TableDefinition& table);

}  // namespace trailgate::mysql
