#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/column_type.h"
#include "model/table_name.h"

namespace trailgate {

// What it takes to make a table like a source's. Any engine can read this much; a connector derives
// from it to keep all that its own engine can carry over.
struct TableDefinition {
  struct Column {
    std::string name;
    ColumnType type;
    bool nullable = true;
  };

  virtual ~TableDefinition() = default;

  TableName name;
  std::vector<Column> columns;
  // Indexes into `columns`.
  std::vector<std::size_t> primary_key;
};

// Objects of one kind that a copy will lack.
struct NotCarried {
  // In the plural, such as "views".
  std::string kind;
  std::vector<std::string> names;
  // A command that carries them over, without any password; or else advice.
  std::string remedy;
};

}  // namespace trailgate
