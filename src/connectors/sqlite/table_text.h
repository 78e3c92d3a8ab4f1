#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/sql/column_text.h"
#include "connectors/sqlite/database.h"

namespace trailgate::sqlite {

// A table's CREATE TABLE, taken apart.
struct TableText {
  struct Constraint {
    std::string name;
    // "primary", "unique", "check" or "foreign".
    std::string keyword;
    std::string sql;
  };

  // What follows each column's name.
  std::vector<std::string> columns;
  std::vector<Constraint> constraints;
  bool without_rowid = false;
  bool strict = false;

  // What follows the closing bracket.
  [[nodiscard]] std::string OptionsSql() const;
};

[[nodiscard]] TableText ReadTableText(const Database& database, const std::string& table);

// Empty if there is no such table. A constraint's `sql` and a link's `rules` are as in TableText,
// and an index's `sql` starts at its opening bracket. No other table's link is in the way of a
// change, so it has none of those.
[[nodiscard]] std::optional<sql::PresentTable> ReadPresentTable(const Database& database,
                                                                const std::string& name);

}  // namespace trailgate::sqlite
