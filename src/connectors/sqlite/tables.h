#pragma once

#include <memory>
#include <string>
#include <vector>

#include "connectors/sqlite/database.h"
#include "connectors/sqlite/stored_value.h"
#include "db/catalog.h"

namespace trailgate::sqlite {

struct SqliteTable : TargetTable {
  // One for each column.
  std::vector<Affinity> affinities;
  // Empty if there is none.
  std::vector<std::size_t> primary_key;
  // A name of the rowid that no column hides; empty if there is none.
  std::string rowid_name;
};

// Ordinary tables: no views, virtual tables or SQLite's own.
[[nodiscard]] std::vector<ListedTable> ListOrdinaryTables(const Database& database);

[[nodiscard]] std::shared_ptr<const SqliteTable> ReadTable(const Database& database,
                                                           const std::string& name);

}  // namespace trailgate::sqlite
