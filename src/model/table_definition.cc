#include "model/table_definition.h"

namespace trailgate {

std::shared_ptr<TableDefinition> TableDefinition::Loosened() const {
  auto loose = std::make_shared<TableDefinition>();
  loose->name = name;
  loose->dialect = dialect;
  loose->is_loosened = true;
  loose->columns.reserve(columns.size());
  for (const Column& column : columns) {
    loose->columns.push_back({.name = column.name, .type = column.type});
  }
  return loose;
}

}  // namespace trailgate
