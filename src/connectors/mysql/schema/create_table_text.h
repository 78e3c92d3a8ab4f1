#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/table_definition.h"

namespace trailgate::mysql {

// What SHOW CREATE TABLE says, taken apart. The catalog hides some of it from a login that may only
// read.
struct CreateTableText {
  struct Part {
    std::string name;
    // For a check, what follows its name.
    std::string sql;
  };

  struct ForeignKey {
    // Its `columns` are empty.
    TableDefinition::ForeignKey link;
    std::vector<std::string> columns;
  };

  // With the primary key.
  std::vector<std::string> columns;
  std::vector<Part> indexes;
  std::vector<Part> checks;
  std::vector<ForeignKey> foreign_keys;
  // All after the closing parenthesis, partitions included.
  std::string options;
};

[[nodiscard]] CreateTableText ParseCreateTable(std::string_view sql, const TableName& table);

}  // namespace trailgate::mysql
