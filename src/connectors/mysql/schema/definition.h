#pragma once

#include "connectors/mysql/schema/create_table_text.h"
#include "model/table_definition.h"

namespace trailgate::mysql {

struct MySqlDefinition : TableDefinition {
  CreateTableText text;
  bool is_from_mariadb = false;
};

}  // namespace trailgate::mysql
