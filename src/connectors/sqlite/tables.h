#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <array>
#include <string_view>
#include "connectors/sqlite/database.h"
#include "connectors/sqlite/stored_value.h"
#include "db/indexed_table.h"
#include "db/write_plan.h"

namespace trailgate::sqlite {

// In the order in which they are chosen. Triggers in source files name them.
inline constexpr auto kRowidAliases = std::to_array<std::string_view>({"rowid", "_rowid_", "oid"});

struct SqliteTable : IndexedTable {
  // One for each column.
  std::vector<Affinity> affinities;
  // Empty if there is none.
  std::vector<std::size_t> primary_key;
  // A name of the rowid that no column hides; empty if there is none.
  std::string rowid_name;
  bool has_rowid = false;
  bool is_strict = false;
  // Of the file, when this was read.
  std::int64_t schema_version = 0;
};

[[nodiscard]] inline const SqliteTable& TableOf(const WriteShape& shape) {
  return dynamic_cast<const SqliteTable&>(*shape.table);
}

// What no pragma shows of a column.
struct ColumnMetadata {
  std::string collation;
  bool has_autoincrement = false;
};

[[nodiscard]] ColumnMetadata ReadColumnMetadata(const Database& database, const std::string& table,
                                                const std::string& column);

// Ordinary tables: no views or virtual tables, and none of SQLite's own or of capture's.
[[nodiscard]] std::vector<ListedTable> ListOrdinaryTables(const Database& database);

[[nodiscard]] std::shared_ptr<const SqliteTable> ReadTable(const Database& database,
                                                           const std::string& name);

// A column that would now store some value differently. New and dropped ones do not count.
[[nodiscard]] std::optional<std::string> FindChangedColumn(const Database& database,
                                                           const SqliteTable& described);

// The mean size of the first few rows of `SELECT * FROM source`.
[[nodiscard]] std::uint64_t SampleRowBytes(const Database& database, const std::string& source);

}  // namespace trailgate::sqlite
