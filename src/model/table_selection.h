#pragma once

#include <vector>

#include "model/pattern.h"

namespace trailgate {

// TABLEEXCLUDE, MAPEXCLUDE and SCHEMAEXCLUDE.
struct Exclusions {
  std::vector<TablePattern> patterns;
  // EXCLUDEWILDCARDOBJECTSONLY: a table that is named in full is never excluded.
  bool spare_named_tables = false;

  // Whether `table`, which `pattern` matches, is left out all the same.
  [[nodiscard]] bool Remove(const TablePattern& pattern, const ListedTable& table) const;
  // Whether `pattern` matches `table`, and it is not left out.
  [[nodiscard]] bool Admit(const TablePattern& pattern, const ListedTable& table) const {
    return Matches(pattern, table) && !Remove(pattern, table);
  }
};

// The tables to capture, and how much of their rows the source must log.
struct TableSelection {
  struct Entry {
    TablePattern pattern;
    // Log the whole old row with each update and delete, and not only its key.
    bool whole_rows = false;
    // Log at least these columns of the old row. Each must exist.
    std::vector<Name> columns;
    // Like `whole_rows`, but only for tables that are not being logged yet.
    bool whole_rows_if_new = false;
    // Record who makes each change.
    bool user_names = false;
  };

  std::vector<Entry> entries;
  Exclusions exclusions;
  // Schema changes are captured too: those of all tables, since a rename may select one.
  bool ddl = false;

  // The entry that takes `table`, preferring one that names it in full; null if none does.
  [[nodiscard]] const Entry* Find(const ListedTable& table) const;

  // Whether an exclusion names `table` and no entry overrides that.
  [[nodiscard]] bool Excludes(const ListedTable& table) const;
};

}  // namespace trailgate
