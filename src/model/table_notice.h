#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/position.h"
#include "model/schema.h"

namespace trailgate {

// Something that has happened to a table, and that two descriptions of it need not show.
struct TableSign {
  // Trails store these numbers. Each comment names the members that count.
  enum class Kind : std::uint8_t {
    // Another table has taken its name, and brought its rows.
    kReplaced = 1,
    // The same, where that table is empty.
    kMadeAgain = 2,
    // A partition has brought rows, or the table has, from another name or from before its
    // capture.
    kGainedRows = 3,
    // The values of `column` were computed anew. Without a column, any row may differ.
    kRewritten = 4,
    // The same with a new type, which may well have left them as they were.
    kRetyped = 5,
    // A label of the enum in `column` was `earlier`, and is `text`.
    kRelabelled = 6,
    // The same, where `earlier` is now the name of another label.
    kLabelReused = 7,
    // Its description may show a change of its rows, so it must not wait for the next one.
    kReshaped = 8,

    // From here to kUntold, the steps of a statement.
    // `column`; `text` is what the old rows got, unless that is NULL.
    kAdded = 9,
    // `column`. Each old row got a value of its own, or one that depends on the time.
    kAddedComputed = 10,
    // `column`. What the old rows got is not known.
    kAddedSomehow = 11,
    kDropped = 12,
    // `column` was `earlier`. All renames of one notice take effect at once.
    kRenamed = 13,
    // `column` was defined anew, or moved.
    kRedefined = 14,
    // A step is missing.
    kUntold = 15,

    // A partition has been detached or dropped, with any rows that it had.
    kLostRows = 16,
    // For a while, the source left some of its changes out of what it sends.
    kMissedChanges = 17,
  };
  static constexpr Kind kLastKind = Kind::kMissedChanges;

  Kind kind = Kind::kUntold;
  std::string column;
  std::string earlier;
  std::optional<std::string> text;

  [[nodiscard]] bool IsStep() const { return kind >= Kind::kAdded && kind <= Kind::kUntold; }
  [[nodiscard]] bool AddsColumn() const { return IsStep() && kind <= Kind::kAddedSomehow; }

  bool operator==(const TableSign&) const = default;
};

// What an Extract tells of a table besides its DDL. It travels as a Ddl, and is never run.
struct TableNotice {
  // As it is after the signs. With none, as it was when its capture began.
  std::shared_ptr<const TableSchema> table;
  std::vector<TableSign> signs;
  // The last transaction that the signs are of, as in BeginRecord. 0 if rows cannot be told by it.
  std::uint64_t transaction_id = 0;
  // The table's next change is a TRUNCATE of all of it.
  bool precedes_truncate = false;
  // Set if a group's statements have newly taken the table in. The trail has all of its changes
  // after this, so a load from then on lacks nothing, wherever the notice stands.
  Csn taken_after = 0;
};

}  // namespace trailgate
