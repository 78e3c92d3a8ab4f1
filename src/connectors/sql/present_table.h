#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/column_type.h"
#include "model/table_name.h"

namespace trailgate::sql {

// A target's table, just before a schema change.
struct PresentTable {
  struct Column {
    std::string name;
    ColumnType type;
    bool nullable = true;
    bool generated = false;
    // An insert that leaves it out gets the next number.
    bool numbered = false;
    // Empty if it has none.
    std::string default_sql;
    // All that follows its name, where the engine can change a column only as a whole.
    std::string sql;
  };

  struct Part {
    enum class Kind : std::uint8_t { kPrimaryKey, kIndex, kCheck };

    Kind kind = Kind::kIndex;
    std::string name;
    std::vector<std::string> columns;
    bool unique = false;
    // On whole columns, and over all rows.
    bool is_plain = true;
    // DROP INDEX does not remove it.
    bool is_constraint = false;
    // Its definition, where the engine needs that to remove or repeat it.
    std::string sql;
  };

  // A foreign key from this table or to it.
  struct Link {
    TableName table;
    std::string name;
    std::vector<std::string> columns;
    TableName parent;
    std::vector<std::string> parent_columns;
    // What follows the parent's columns.
    std::string rules;
    // The source's name for it, where only the engine can tell.
    std::string known_as;
    // The last column on each side is a range, and the parents must cover the child's.
    bool has_period = false;
  };

  TableName name;
  std::vector<Column> columns;
  std::vector<Part> parts;
  std::vector<Link> links;
};

}  // namespace trailgate::sql
