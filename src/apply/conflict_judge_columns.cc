#include <fmt/core.h>

#include <algorithm>

#include "apply/conflict_judge_parts.h"
#include "mapping/value_order.h"

namespace trailgate {

void ConflictJudge::SettleColumns(Conflict conflict) {
  const std::span<const Group> groups = rules_.GroupsFor(conflict);
  const bool is_update = row_.operation == Operation::kUpdate;
  if (is_update && ChangesKey(row_) && (groups.size() > 1 || groups.front().IsRanked())) {
    Fail("it changes the key of a row that the target has changed too",
         "make this row the same on both sides, and change a key on one side only");
    return;
  }
  if (std::ranges::any_of(groups, &Group::TakesSide)) {
    CheckOrder("OVERWRITE, IGNORE or DISCARD would settle it",
               "use USEMAX on all sites, and make this row the same on them");
  }
  if (is_update && (HasFallingGroup(rules_, row_) || MayHaveOvertakenFall())) {
    CheckOrder("it gets no higher rank",
               "have every update raise the rank, and make this row the same on all sites");
  }
  after_ = NewImage();
  for (const Group& group : groups) {
    SettleGroup(group, groups.size() == 1);
    if (IsSettledBySide(group, groups.size() == 1)) {
      TakeSide(conflict);
    }
  }
  const bool writes = !std::ranges::all_of(after_, &Value::IsAbsent);
  if (writes) {
    result_.write = MappedRow{&layout_, Operation::kUpdate, KeyOfFoundRow(), after_};
  }
  if (result_.outcome == Outcome::kApplied && (!writes || keeps_some_)) {
    result_.outcome = writes ? Outcome::kMerged : Outcome::kIgnored;
  }
}

// In a ring, nothing overtakes, and the winner of a tie is passed on at one rank.
bool ConflictJudge::MayHaveOvertakenFall() const {
  const auto is_level = [&](const Group& group) {
    return group.IsRanked() && rules_.TrendOf(group, row_) == Trend::kLevel;
  };
  return given_.link.is_mesh && !given_.is_replicated &&
         std::ranges::any_of(rules_.GroupsFor(Conflict::kUpdateRowExists), is_level);
}

void ConflictJudge::SettleGroup(const Group& group, bool is_whole_row) {
  const bool is_update = row_.operation == Operation::kUpdate;
  if (group.method == Method::kUseDelta) {
    AddDifferences(group);
  } else if (is_update && (!is_whole_row || group.IsRanked()) &&
             rules_.TrendOf(group, row_) == Trend::kUntouched) {
    keeps_some_ = true;
  } else if (group.IsRanked()) {
    Award(group, WinsByRank(group));
  } else if (group.method == Method::kOverwrite || (!is_whole_row && !IsContested(group))) {
    Award(group, true);
  } else if (!group.method) {
    Fail(fmt::format("{}, and no resolution takes the columns that both have changed", Situation()),
         "add a DEFAULT resolution for the columns that no COLS names", CodeOfSituation());
  } else {
    Award(group, false);
    if (group.method == Method::kDiscard) {
      Discard();
    }
  }
}

bool ConflictJudge::IsSettledBySide(const Group& group, bool is_whole_row) const {
  if (!group.TakesSide()) {
    return false;
  }
  const bool is_left_alone =
      row_.operation == Operation::kUpdate && rules_.TrendOf(group, row_) == Trend::kUntouched;
  const auto differs = [&](std::size_t column) {
    return rules_.IsComparable(column) &&
           !rules_.AreAlike(column, NewValue(row_, column), found_[column]);
  };
  return (is_whole_row || (!is_left_alone && IsContested(group))) &&
         std::ranges::any_of(group.columns, differs);
}

bool ConflictJudge::IsContested(const Group& group) const {
  const std::span<const Value> start = row_.before.empty() ? row_.after : row_.before;
  return std::ranges::any_of(group.columns, [&](std::size_t column) {
    return rules_.IsComparable(column) && !rules_.IsKey(column) &&
           !rules_.AreAlike(column, start[column], found_[column]);
  });
}

bool ConflictJudge::WinsByRank(const Group& group) {
  const std::size_t column = group.ranked_by;
  const std::strong_ordering order = rules_.Rank(group, NewValue(row_, column), found_[column]);
  if (row_.operation == Operation::kUpdate && !given_.is_echo) {
    if (std::is_lt(order) && std::is_lt(rules_.Rank(group, row_.before[column], found_[column]))) {
      return false;
    }
    CheckTrend(group);
    if (std::is_eq(order) && rules_.TrendOf(group, row_) == Trend::kLevel && !IsContested(group)) {
      return true;
    }
  }
  if (std::is_neq(order)) {
    return std::is_gt(order);
  }
  if (given_.way_back() == WayBack::kNone) {
    return group.takes_ties;
  }
  result_.ties.push_back(TiePlace(group, row_));
  return WinsTie(rules_, group, ImageAfter(row_), found_);
}

void ConflictJudge::Award(const Group& group, bool change_wins) {
  keeps_some_ = keeps_some_ || !change_wins;
  for (const std::size_t column : group.columns) {
    const Value& offered = NewValue(row_, column);
    after_[column] = change_wins ? offered : Value();
    const Value& loser = change_wins ? found_[column] : offered;
    const bool was_written =
        row_.before.empty() || !rules_.AreAlike(column, loser, row_.before[column]);
    result_.has_loser = result_.has_loser || (was_written && rules_.IsComparable(column) &&
                                              !rules_.AreAlike(column, offered, found_[column]));
  }
}

void ConflictJudge::AddDifferences(const Group& group) {
  keeps_some_ = true;
  for (const std::size_t column : group.columns) {
    if (!Modifies(row_, column)) {
      continue;
    }
    const Value& before = row_.before[column];
    const Value& after = row_.after[column];
    if (rules_.AreAlike(column, before, found_[column])) {
      after_[column] = after;
    } else if (const std::optional<std::string> sum = AddDifference(
                   rules_.TypeOf(column), found_[column].Text(), before.Text(), after.Text())) {
      after_[column] = Value(storage_.Copy(*sum));
    } else {
      Fail(fmt::format("USEDELTA has no exact result for {}, which went from {} to {} and is {} "
                       "on the target",
                       NameOf(column), Show(column, before), Show(column, after),
                       Show(column, found_[column])),
           "keep counters in integer or decimal columns that are NOT NULL, and make this row the "
           "same on both sides");
    }
  }
}

}  // namespace trailgate
