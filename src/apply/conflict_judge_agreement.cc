#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "apply/conflict_judge_parts.h"
#include "apply/conflict_stance.h"

namespace trailgate {

void ConflictJudge::CheckOrder(std::string_view what, std::string remedy) {
  needs_order_ = true;
  if (!given_.link.CanFollow()) {
    FailForOrder(what, std::move(remedy));
  }
}

void ConflictJudge::CheckRaceWithDelete() {
  using enum Conflict;
  const bool revives =
      !rules_.GroupsFor(kUpdateRowMissing).empty() && Overwrites(kUpdateRowMissing);
  // What the deleting side had merged or added before is gone there, and stays on the other.
  if (revives && !rules_.RanksWholeRows() && rules_.IsEvenHanded()) {
    FailInPair(
        "an update has raced a delete, and a row whose columns are settled apart cannot be "
        "brought back alike on both sides",
        "let the delete win, with DELETEROWEXISTS OVERWRITE and UPDATEROWMISSING DISCARD; or "
        "mark rows as deleted with an update");
  } else if (SidesWouldSwap()) {
    FailInPair(
        "an update has raced a delete, and under these rules the row would stay on one side only",
        rules_.RanksWholeRows()
            ? "let the update win, with DELETEROWEXISTS DISCARD and UPDATEROWMISSING OVERWRITE"
            : "let the delete win, with DELETEROWEXISTS OVERWRITE and UPDATEROWMISSING DISCARD");
  }
}

void ConflictJudge::TakeSide(Conflict conflict) {
  takes_side_ = true;
  if (TakesSide(given_.shared_stance, conflict)) {
    Fail(DescribeSharedStance(given_.shared_stance, conflict), std::string(kSharedStanceRemedy));
  }
}

bool ConflictJudge::SidesWouldSwap() const {
  using enum Conflict;
  if (rules_.GroupsFor(kUpdateRowMissing).empty() || rules_.GroupsFor(kDeleteRowExists).empty() ||
      Overwrites(kUpdateRowMissing) != Overwrites(kDeleteRowExists)) {
    return false;
  }
  return !rules_.LetsUpdatesWin() && rules_.IsEvenHanded();
}

void ConflictJudge::CheckCommonStart() {
  for (const Group& group : rules_.GroupsFor(Conflict::kUpdateRowExists)) {
    const auto is_settled_alike = [&](const Group& of_insert) {
      return of_insert.method == group.method && of_insert.ranked_by == group.ranked_by;
    };
    const bool needs_start =
        group.method == Method::kUseDelta ||
        (group.method && rules_.MergesRows() &&
         std::ranges::none_of(rules_.GroupsFor(Conflict::kInsertRowExists), is_settled_alike));
    const auto differs = std::ranges::find_if(group.columns, [&](std::size_t column) {
      return rules_.IsComparable(column) &&
             !rules_.AreAlike(column, row_.after[column], found_[column]);
    });
    if (needs_start && differs != group.columns.end()) {
      FailInPair(fmt::format("both sides have inserted it, and their values of {} differ, so the "
                             "rule for updates has no common start",
                             NameOf(*differs)),
                 "give each side its own range of keys, and make this row the same on both");
    }
  }
}

void ConflictJudge::CheckTrend(const Group& group) {
  if (!group.IsRanked()) {
    return;
  }
  const std::size_t column = group.ranked_by;
  const bool is_max = group.method == Method::kUseMax;
  const auto fail = [&](const std::string& what) {
    FailInPair(
        fmt::format("{}, so {} cannot make the sides agree", what, is_max ? "USEMAX" : "USEMIN"),
        fmt::format("have every update {} {}, and make this row the same on both sides",
                    is_max ? "raise" : "lower", NameOf(column)));
  };
  const Trend trend = rules_.TrendOf(group, row_);
  if (trend == Trend::kRetreats) {
    fail(fmt::format("it takes {} back from {} to {}", NameOf(column),
                     Show(column, row_.before[column]), Show(column, NewValue(row_, column))));
  } else if (trend == Trend::kLevel && given_.has_tied(TiePlace(group, row_)) &&
             (FallsAtOneRank(rules_, group, row_) ||
              given_.link.remembers(MemoryOfFall(rules_, row_, TiePlace(group, row_))))) {
    fail(fmt::format("it leaves {}, where the two sides have tied", TiePlace(group, row_)));
  }
}

}  // namespace trailgate
