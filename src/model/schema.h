#pragma once

#include <memory>
#include <string>
#include <vector>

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

  bool operator==(const Column&) const = default;
};

// The Extract that captured a table.
struct CaptureOrigin {
  std::string host;
  std::string domain;
  std::string os_user;
  std::string group;

  bool operator==(const CaptureOrigin&) const = default;
};

// A source table at one point in its log. Never changed once it is shared: an altered table gets
// a new object, so its address is its version. Always owned by a shared_ptr, and whoever keys a
// cache by that address keeps shared_from_this() in the cache.
struct TableSchema : std::enable_shared_from_this<TableSchema> {
  ListedTable table;
  std::vector<Column> columns;
  // From TOKENS. Each row has a value for each.
  std::vector<std::string> token_names;
  CaptureOrigin origin;
  // ADD TRANDATA ... USERNAME: its changes say who made them.
  bool logs_user = false;
};

}  // namespace trailgate
