#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/schema.h"

// What two descriptions of a table tell of how it was altered between them.
namespace trailgate {

struct TableChange {
  enum class Kind : std::uint8_t {
    // Another table has the name.
    kReplaced,
    kAdded,
    kDropped,
    kRenamed,
    // Or the one was dropped and the other added.
    kMayBeRenamed,
    // Dropped and added again.
    kRemade,
    // It has another place, so it may have been renamed or remade.
    kMoved,
    // Its values are as they were, unless the statement computed new ones.
    kWidened,
    kRetyped,
    kRekeyed,

    // Only a notice tells of the rest. They are as in TableSign, where kStoredAnew is kRetyped.
    kMadeAgain,
    kGainedRows,
    kLostRows,
    kMissedChanges,
    kRewritten,
    kStoredAnew,
    kRelabelled,
    kLabelReused,
  };

  Kind kind = Kind::kAdded;
  // Each is blank where it does not apply. Those of kRekeyed list the key's columns as their names.
  Column before = Column();
  Column after = Column();
  std::string old_label;
  std::string new_label;
};

// Columns that are never logged do not count.
[[nodiscard]] std::vector<TableChange> CompareTables(const TableSchema& before,
                                                     const TableSchema& after);

// Such as "column note was added, and column size was dropped".
[[nodiscard]] std::string DescribeChanges(std::span<const TableChange> changes);

// `after`, with the numbers and types that it lacks, where `changes` leave them as in `before`.
[[nodiscard]] TableSchema WithKnownFacts(const TableSchema& before, TableSchema after,
                                         std::span<const TableChange> changes);

}  // namespace trailgate
