#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <span>
#include <string>

#include "db/target.h"
#include "mapping/conflict_rules.h"

namespace trailgate {

// The target's rows that a run of changes is about, read and locked as sets, and then kept as those
// changes would leave them. A row that is missing cannot be locked, but an insert finds that out.
class LockedRows {
 public:
  // Rows are placed in `storage`.
  explicit LockedRows(Storage& storage) : storage_(storage) {}

  // Call for each change of the run. `rules` is null for one that has none. Returns false if the
  // run cannot be followed in memory, and must be split; never for its first change.
  [[nodiscard]] bool Want(const ConflictRules* rules, const MappedRow& row);

  // Returns false likewise.
  [[nodiscard]] bool Lock(Target& target);

  // For a change with rules: its row, in the columns of its layout. Empty if there is none.
  [[nodiscard]] std::span<const Value> Find(const MappedRow& row) const;

  // `written` is what has become of that change.
  void Follow(const MappedRow& row, const MappedRow& written);

 private:
  struct Row {
    // An image with its key.
    std::span<const Value> sought;
    std::span<const Value> held;
  };

  struct Table {
    const RowLayout* layout = nullptr;
    const ConflictRules* rules = nullptr;
    absl::flat_hash_map<std::string, Row> rows;

    [[nodiscard]] std::string KeyOf(std::span<const Value> image) const;
  };

  // Reads the rows that have not been found yet. Returns whether each was spelt as it was sought.
  [[nodiscard]] bool Read(Target& target, Table& table);
  [[nodiscard]] std::span<const Value> Keep(const RowLayout& layout, std::span<const Value> row);

  Storage& storage_;
  std::map<TableName, Table> tables_;
  std::size_t changes_ = 0;
  bool has_triggers_ = false;
};

}  // namespace trailgate
