#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "db/write_plan.h"
#include "model/record.h"

namespace trailgate {

// What folding must not hide, because something other than an abend would follow from it.
enum class Scrutiny : std::uint8_t {
  kNone,
  // That a row which is inserted and deleted again may have been there before.
  kCollisions,
  // Any duplicate or missing row, and any NULL where none may be.
  kExistence,
  // Any version of a row, since the target may refuse its values.
  kEveryChange,
};

// Which columns of a target table a mapping fills, and how it finds a row. Equal layouts are one
// object, whichever source table or partition their rows come from.
struct RowLayout {
  enum class KeyKind : std::uint8_t {
    kUnique,    // the target enforces it
    kDeclared,  // KEYCOLS or the source's key, with nothing on the target to back it
    kWholeRow,
    kNone,  // the source logs nothing by which to find a row
  };

  std::shared_ptr<const TargetTable> table;
  // In the target's order.
  std::vector<WrittenColumn> columns;
  std::vector<ComputedColumn> computed;
  // Every change becomes an insert, as in a history table, so their order can matter.
  bool append_only = false;
  // Indexes into `columns`.
  std::vector<std::size_t> key;
  KeyKind key_kind = KeyKind::kNone;
  // Each row of the target has one key text, and each key text one row.
  bool key_is_exact = false;
  // Key texts that differ are stored as different texts, though the target may find those equal.
  bool key_keeps_spelling = false;
  Scrutiny scrutiny = Scrutiny::kNone;
  // Its statement has conflict rules, so its rows may expect values.
  bool has_conflict_rules = false;
  // Set by THREADRANGE: whatever the table's triggers do, only rows that agree in a key, or in
  // these columns of the table, need keep their order.
  std::optional<std::vector<std::size_t>> spread_by;

  [[nodiscard]] const TargetColumn& ColumnAt(std::size_t index) const {
    return table->columns[columns[index].index];
  }

  bool operator==(const RowLayout&) const = default;
};

// A change in a target's terms. An image has one value for each column of the layout.
struct MappedRow {
  const RowLayout* layout = nullptr;
  Operation operation = Operation::kInsert;
  // Holds at least the old key. Empty for an insert.
  std::span<const Value> before;
  // Empty for a delete.
  std::span<const Value> after;
  IfMissing if_missing = IfMissing::kRefuse;
  // Unless 0, a number by which a plan says what each of its rows was made from.
  std::uint32_t origin = 0;
  // What the row that is found must hold, as in WriteShape. Empty, or absent where anything will
  // do.
  std::span<const Value> expected;
};

// Whether the key by which the row is found, or with which it is inserted, has no NULL or gap.
[[nodiscard]] inline bool HasWholeKey(const MappedRow& row) {
  const std::span<const Value> image = row.operation == Operation::kInsert ? row.after : row.before;
  return std::ranges::all_of(row.layout->key, [&](std::size_t i) { return image[i].HasText(); });
}

// For an update.
[[nodiscard]] inline bool ChangesKey(const MappedRow& row) {
  return row.before.data() != row.after.data() &&
         std::ranges::any_of(row.layout->key, [&](std::size_t i) {
           return !row.after[i].IsAbsent() && row.after[i] != row.before[i];
         });
}

// For messages: a number as it is, and other text quoted, on one line, and cut after `most_bytes`.
[[nodiscard]] std::string ShowValue(const Value& value, LogicalType type, std::size_t most_bytes);

// For messages: "id = 7". Gives the primary key if `columns` has it, and otherwise the first few.
[[nodiscard]] std::string DescribeRow(const TargetTable& table,
                                      std::span<const WrittenColumn> columns,
                                      std::span<const Value> values);

}  // namespace trailgate
