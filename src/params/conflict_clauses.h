#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "model/pattern.h"

// COMPARECOLS and RESOLVECONFLICT, as they were written. Their columns are the target's.
namespace trailgate {

enum class Conflict : std::uint8_t {
  kInsertRowExists,
  kUpdateRowExists,
  kUpdateRowMissing,
  kDeleteRowExists,
  kDeleteRowMissing,
};

// In the order of Conflict.
inline constexpr auto kConflictNames =
    std::to_array<std::string_view>({"INSERTROWEXISTS", "UPDATEROWEXISTS", "UPDATEROWMISSING",
                                     "DELETEROWEXISTS", "DELETEROWMISSING"});

[[nodiscard]] constexpr std::string_view NameOfConflict(Conflict conflict) {
  return kConflictNames.at(static_cast<std::size_t>(conflict));
}

// What follows ON UPDATE or ON DELETE. KEY is an empty KEYINCLUDING, and ALL an empty ALLEXCLUDING.
struct ColumnChoice {
  enum class Kind : std::uint8_t { kKeyIncluding, kAllExcluding, kKeyAndModified };

  Kind kind = Kind::kKeyIncluding;
  std::vector<Name> columns;
  Location where;

  [[nodiscard]] bool IsKeyAlone() const { return kind == Kind::kKeyIncluding && columns.empty(); }
};

struct ColumnChoices {
  std::optional<ColumnChoice> on_update;
  std::optional<ColumnChoice> on_delete;
};

struct Resolution {
  enum class Method : std::uint8_t { kUseMax, kUseMin, kUseDelta, kOverwrite, kIgnore, kDiscard };

  Method method = Method::kOverwrite;
  // Set for the first two.
  std::optional<Name> ranked_by;
  // USEMAXEQ or USEMINEQ.
  bool takes_ties = false;
  // Empty without COLS: it then takes the columns that no other has.
  std::vector<Name> columns;
  Location where;
};

struct ConflictClauses {
  ColumnChoices compared;
  // In the order of Conflict. Empty where there is no rule.
  std::array<std::vector<Resolution>, kConflictNames.size()> resolutions;

  [[nodiscard]] const std::vector<Resolution>& For(Conflict conflict) const {
    return resolutions.at(static_cast<std::size_t>(conflict));
  }
};

}  // namespace trailgate
