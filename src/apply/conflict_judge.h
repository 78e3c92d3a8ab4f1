#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apply/conflict_memory.h"
#include "mapping/change_failure.h"
#include "mapping/conflict_rules.h"

// What a MAP's conflict rules make of one change, given the row that the target holds.
//
// Two sides converge under USEMAX because each keeps the greatest version that it has seen, in an
// order that they share: by the ranking column, and then by the values. That holds only while each
// side's own versions rise in that order. So an update is an error if it lowers the column, and
// also if it leaves it level after a tie there: the other side may have judged that tie against a
// later version than this side did. Neither matters if the target is already beyond it.
//
// A delete leaves nothing to rank against, so the other side may take a version that has lost here.
// Its trail then has an echo of that version, from which this side restores it. One loss allows one
// restoration, or a later echo would undo what the application has since done to that row. A
// version is known by its values, so it is an error if they appear in another way while it is lost.
namespace trailgate {

struct Judgement {
  enum class Outcome : std::uint8_t { kApplied, kMerged, kRestored, kIgnored, kDiscarded, kFailed };

  std::optional<Conflict> conflict;
  Outcome outcome = Outcome::kApplied;
  // It expects nothing, as the row is locked.
  std::optional<MappedRow> write;
  // Set if it has failed or is discarded.
  std::optional<ChangeFailure> failure;
  // It has failed because there is no rule for its conflict.
  bool lacks_rule = false;
  // Something that one of the sides wrote is in neither's table afterwards.
  bool has_loser = false;
  // It would have failed in a pair, and the target may yet turn out to be in one.
  bool is_in_doubt = false;
  // From TiePlace().
  std::vector<std::string> ties;
  // What ConflictLink::remembers is to know from now on.
  std::vector<std::uint64_t> memories;
  // What it is to know no longer: a lost version that is back.
  std::optional<std::uint64_t> forgets;
  // The row that it met. Empty if there was none.
  std::span<const Value> found;
};

struct ConflictCase {
  const ConflictRules& rules;
  const MappedRow& row;
  // In the columns of the row's layout. Empty if the target has no such row.
  std::span<const Value> found;
  // Whether this row has had a tie at that TiePlace().
  std::function<bool(const std::string&)> has_tied;
  // It may cost a query.
  std::function<WayBack()> way_back;
  const ConflictLink& link;
  // As for HazardOf().
  bool is_echo = false;
  // A Replicat wrote it to the source.
  bool is_replicated = false;
  // SharedStance() with the Replicat that leads the other way, if that is known.
  std::string_view shared_stance;
};

// "version = 7", on one line.
[[nodiscard]] std::string TiePlace(const ConflictRules::Group& group, const MappedRow& row);

// New images and texts are placed in `storage`.
[[nodiscard]] Judgement JudgeConflict(const ConflictCase& given, Storage& storage);

}  // namespace trailgate
