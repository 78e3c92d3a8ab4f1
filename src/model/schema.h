#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/collation.h"
#include "model/column_type.h"
#include "model/table_name.h"

namespace trailgate {

struct Column {
  std::string name;
  ColumnType type;
  // Part of what identifies a row on the source: its primary key, a unique index or KEYCOLS.
  bool in_key = false;
  // Updates and deletes carry this column's old value.
  bool logs_old_value = false;
  // Computed by the source and never logged: it is absent from every row.
  bool never_logged = false;
  // It keeps this when it is renamed, and no other column of the table ever has it. 0 if the source
  // cannot tell.
  std::uint32_t number = 0;

  bool operator==(const Column&) const = default;
};

// The Extract that captured a table.
struct CaptureOrigin {
  std::string host;
  std::string domain;
  std::string os_user;
  std::string group;
  // DatabaseFacts::site of the database that it read.
  std::string site;
  // The table's name there, if it has been given another since.
  TableName table;
  // A parameter has left Replicats' changes to the table out of the trail.
  bool drops_replicated = false;

  bool operator==(const CaptureOrigin&) const = default;
};

// A foreign key whose action changes the rows of `child`, and leaves no trace in the source's log.
// The source cannot supply those changes, as the rows are gone by the time the log is read: only a
// target with the same key and action ends equal.
struct UnloggedCascade {
  // Trails store these numbers.
  enum class Action : std::uint8_t { kNone = 0, kCascade = 1, kSetNull = 2 };

  TableName child;
  std::vector<std::string> columns;
  TableName parent;
  std::vector<std::string> parent_columns;
  Action on_delete = Action::kNone;
  Action on_update = Action::kNone;
  // One for each column; none if the trail does not say.
  std::vector<Collation> collations;

  bool operator==(const UnloggedCascade&) const = default;
};

// A source table at one point in its log. Never changed once it is shared: an altered table gets
// a new object, so its address is its version. Always owned by a shared_ptr, and whoever keys a
// cache by that address keeps shared_from_this() in the cache.
struct TableSchema : std::enable_shared_from_this<TableSchema> {
  ListedTable table;
  // Another table under the same name has another. 0 if the source cannot tell.
  std::uint64_t identity = 0;
  std::vector<Column> columns;
  // They stand in their table's order, as a partition's need not.
  bool is_ordered = false;
  // Tells apart the tables and statements whose rows an Extract or pump has given the same name.
  std::string strand;
  // From TOKENS. Each row has a value for each.
  std::vector<std::string> token_names;
  CaptureOrigin origin;
  // ADD TRANDATA ... USERNAME: its changes say who made them.
  bool logs_user = false;

  // Set if its rows are those of a load task: all of the table's, or some. Trails store these.
  enum class Load : std::uint8_t { kNone = 0, kWhole = 1, kPart = 2 };
  Load load = Load::kNone;
  // Within a load Extract: the SQLPREDICATE, even if empty, of the statements that take these rows.
  std::optional<std::string> load_predicate;
  // Those of which it is the child, and all that its own changes can set off, however far down.
  std::vector<UnloggedCascade> cascades;
  // The rows of this version were changed with foreign keys switched off, and set off no cascade.
  bool skips_cascades = false;
};

}  // namespace trailgate
