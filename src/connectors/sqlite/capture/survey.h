#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "connectors/sqlite/capture/shapes.h"
#include "connectors/sqlite/capture/side_effects.h"
#include "model/table_selection.h"

namespace trailgate::sqlite {

// How a table's triggers compare with those that it needs now.
struct Finding {
  enum class Kind : std::uint8_t {
    kSound,
    kNew,       // it has never been captured
    kGone,      // it has been dropped or renamed
    kDisabled,  // by DELETE TRANDATA
    kOutdated,  // what they have logged is right, but for any added columns
    kUnsafe,    // what they have logged since the schema changed may be wrong
    kLapsed,    // it has been without them
    kRemade,    // someone else has put them back, so both of the above hold
  };

  Kind kind = Kind::kSound;
  // Only its name, if it is gone.
  SourceTable table;
  // Its latest, unless it is new.
  Shape shape;
  SideEffects::Returns returns;
};

// The selected tables in order of name, and then those that are gone. Leaves out those that cannot
// be captured. Call it within a transaction.
[[nodiscard]] std::vector<Finding> Survey(const Database& database, const TableSelection& tables);

struct CaptureProblem {
  Error error;
  // It concerns a table that only a wildcard matches, which can be left out.
  bool is_optional = false;
};

[[nodiscard]] std::vector<CaptureProblem> FindCaptureProblems(const Database& database,
                                                              const TableSelection& tables);

}  // namespace trailgate::sqlite
