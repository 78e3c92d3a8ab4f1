#include "apply/conflict_judge.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "apply/conflict_stance.h"
#include "mapping/value_order.h"

namespace trailgate {
namespace {

constexpr std::size_t kMostRankBytesShown = 200;
// The standard's "integrity constraint violation".
constexpr std::string_view kCannotConvergeState = "23000";

class ConflictJudge {
 public:
  ConflictJudge(const ConflictCase& given, Storage& storage)
      : given_(given),
        rules_(given.rules),
        row_(given.row),
        layout_(*given.row.layout),
        found_(given.found),
        storage_(storage) {}

  Judgement Judge() && {
    result_.found = found_;
    if (!HasWholeKey(row_)) {
      Fail("its key has a NULL, so conflict rules cannot tell which row is meant",
           "use a key whose columns are NOT NULL");
    } else if (given_.is_echo) {
      JudgeEcho();
    } else if (row_.operation == Operation::kInsert) {
      JudgeInsert();
    } else if (found_.empty()) {
      JudgeMissingRow();
    } else {
      JudgeFoundRow();
    }
    if (result_.outcome == Outcome::kFailed) {
      result_.write.reset();
      result_.ties.clear();
    }
    if (result_.outcome != Outcome::kFailed && rules_.RanksWholeRows()) {
      NoteLostVersion();
    }
    return std::move(result_);
  }

 private:
  using Group = ConflictRules::Group;
  using Method = Resolution::Method;
  using Outcome = Judgement::Outcome;
  using Trend = ConflictRules::Trend;

  void NoteLostVersion() {
    const bool has_tied = !result_.ties.empty();
    if (result_.write) {
      if ((result_.has_loser || has_tied) && !found_.empty()) {
        result_.lost_version = rules_.VersionOf(found_);
      }
      return;
    }
    if (given_.is_echo || row_.operation == Operation::kDelete) {
      return;
    }
    const std::span<Value> image = NewImage();
    for (std::size_t column = 0; column < image.size(); ++column) {
      image[column] = NewValue(row_, column);
    }
    const std::uint64_t offered = rules_.VersionOf(image);
    // If both sides have made this version, the one that deletes it gets it back from the other.
    const bool is_twin = has_tied && offered == rules_.VersionOf(found_);
    if (is_twin ? rules_.LetsUpdatesWin() && row_.operation == Operation::kUpdate
                : rules_.LetsDeletesWin() && (result_.has_loser || has_tied)) {
      result_.lost_version = offered;
    }
  }

  // Where deletes win, a loser is heard of again only if its key has been inserted anew. A delete
  // may then have removed the new row on one side, and the old one on the other.
  void JudgeEchoWhereDeletesWin() {
    const bool is_delete = row_.operation == Operation::kDelete;
    if (!is_delete || !found_.empty()) {
      result_.conflict = is_delete ? Conflict::kDeleteRowExists : Conflict::kInsertRowExists;
      Fail(
          "its key was deleted and inserted again while the other side changed it, so rules that "
          "let the delete win cannot make the sides agree",
          "let the update win, with DELETEROWEXISTS DISCARD and UPDATEROWMISSING OVERWRITE, and "
          "make this row the same on both sides");
    }
  }

  void JudgeEcho() {
    const Group& group = rules_.GroupsFor(Conflict::kUpdateRowExists).front();
    const bool swaps_inserts = !rules_.GroupsFor(Conflict::kInsertRowExists).empty() &&
                               Overwrites(Conflict::kInsertRowExists);
    if (row_.operation == Operation::kDelete || (rules_.LetsDeletesWin() && !swaps_inserts)) {
      JudgeEchoWhereDeletesWin();
    } else if (found_.empty()) {
      result_.conflict = Conflict::kUpdateRowMissing;
      result_.write = MappedRow{.layout = &layout_, .after = row_.after};
      result_.outcome = Outcome::kRestored;
    } else if (IsContested(group) && WinsByRank(group)) {
      result_.conflict = Conflict::kUpdateRowExists;
      after_ = NewImage();
      Award(group, true);
      result_.write = MappedRow{&layout_, Operation::kUpdate, KeyOfFoundRow(), after_};
      result_.outcome = Outcome::kRestored;
    }
  }

  void JudgeInsert() {
    if (found_.empty()) {
      result_.write = MappedRow{.layout = &layout_, .after = row_.after};
    } else if (Meets(Conflict::kInsertRowExists)) {
      SettleColumns(Conflict::kInsertRowExists);
      CheckCountersOfInsert();
    }
  }

  void JudgeMissingRow() {
    const bool is_update = row_.operation == Operation::kUpdate;
    if (row_.if_missing != IfMissing::kRefuse) {
      if (is_update && row_.if_missing == IfMissing::kInsert) {
        InsertNewImage();
      }
      return;
    }
    const Conflict conflict = is_update ? Conflict::kUpdateRowMissing : Conflict::kDeleteRowMissing;
    if (!Meets(conflict)) {
      return;
    }
    // The other side's delete cannot tell that there was such an update, and wins.
    if (is_update && ChangesNothing() && HasMirrorImage()) {
      result_.outcome = Outcome::kIgnored;
      return;
    }
    if (SettleRow(conflict)) {
      InsertNewImage();
    }
    result_.has_loser = is_update;
  }

  [[nodiscard]] bool ChangesNothing() const {
    for (std::size_t column = 0; column < row_.before.size(); ++column) {
      if (rules_.IsComparable(column) &&
          (row_.before[column].IsAbsent() || Modifies(row_, column))) {
        return false;
      }
    }
    return true;
  }

  void JudgeFoundRow() {
    const bool is_delete = row_.operation == Operation::kDelete;
    std::vector<Value> scratch;
    const MappedRow guarded = rules_.Guarded(row_, scratch);
    for (std::size_t column = 0; column < guarded.expected.size() && !differing_; ++column) {
      if (rules_.AreAlike(column, guarded.expected[column], found_[column])) {
        continue;
      }
      if (is_delete) {
        result_.conflict = Conflict::kDeleteRowExists;
        result_.has_loser = true;
      }
      if (!is_delete || rules_.IsComparedOnDelete(column)) {
        differing_ = column;
      }
    }
    if (is_delete) {
      if (!differing_ ||
          (Meets(Conflict::kDeleteRowExists) && SettleRow(Conflict::kDeleteRowExists))) {
        result_.write = MappedRow{&layout_, Operation::kDelete, row_.before};
      }
    } else if (!differing_) {
      for (const Group& group : rules_.GroupsFor(Conflict::kUpdateRowExists)) {
        CheckTrend(group);
      }
      const std::span<Value> after = NewImage();
      std::ranges::copy(guarded.after, after.begin());
      result_.write = MappedRow{&layout_, Operation::kUpdate, row_.before, after};
    } else if (Meets(Conflict::kUpdateRowExists)) {
      SettleColumns(Conflict::kUpdateRowExists);
    }
  }

  // Returns whether there is a rule for it.
  bool Meets(Conflict conflict) {
    result_.conflict = conflict;
    result_.lacks_rule = rules_.GroupsFor(conflict).empty();
    if (result_.lacks_rule) {
      Fail(Situation(),
           fmt::format("add RESOLVECONFLICT ({}, (DEFAULT, method)) to the MAP, or correct the "
                       "target's row; then start again",
                       NameOfConflict(conflict)),
           CodeOfSituation());
    }
    return !result_.lacks_rule;
  }

  [[nodiscard]] std::string Situation() const {
    if (found_.empty()) {
      return "no such row was found";
    }
    if (!differing_) {
      return "the target has a row with that key";
    }
    return fmt::format("column {} was {} on the source, and is {} on the target",
                       NameOf(*differing_), Show(*differing_, row_.before[*differing_]),
                       Show(*differing_, found_[*differing_]));
  }

  [[nodiscard]] FailureCode CodeOfSituation() const {
    if (row_.operation == Operation::kInsert) {
      return {FailureCode::Stage::kDatabase, "23505", FailureCode::kDuplicate};
    }
    return {FailureCode::Stage::kDatabase, "02000", FailureCode::kRowMissing};
  }

  // Returns whether the change wins.
  bool SettleRow(Conflict conflict) {
    if (conflict != Conflict::kDeleteRowMissing) {
      CheckRaceWithDelete();
      TakeSide(conflict);
    }
    if (result_.outcome == Outcome::kFailed) {
      return false;
    }
    if (Overwrites(conflict)) {
      return true;
    }
    result_.outcome = Outcome::kIgnored;
    if (rules_.GroupsFor(conflict).front().method == Method::kDiscard) {
      Discard();
    }
    return false;
  }

  void CheckRaceWithDelete() {
    using enum Conflict;
    const bool revives =
        !rules_.GroupsFor(kUpdateRowMissing).empty() && Overwrites(kUpdateRowMissing);
    // What the deleting side had merged or added before is gone there, and stays on the other.
    if (revives && !rules_.RanksWholeRows() && HasMirrorImage()) {
      Fail(
          "an update has raced a delete, and a row whose columns are settled apart cannot be "
          "brought back alike on both sides",
          "let the delete win, with DELETEROWEXISTS OVERWRITE and UPDATEROWMISSING DISCARD; or "
          "mark rows as deleted with an update");
    } else if (SidesWouldSwap()) {
      Fail(
          "an update has raced a delete, and under these rules the row would stay on one side only",
          rules_.RanksWholeRows()
              ? "let the update win, with DELETEROWEXISTS DISCARD and UPDATEROWMISSING OVERWRITE"
              : "let the delete win, with DELETEROWEXISTS OVERWRITE and UPDATEROWMISSING DISCARD");
    }
  }

  void TakeSide(Conflict conflict) {
    result_.takes_side = true;
    if (TakesSide(given_.shared_stance, conflict)) {
      Fail(DescribeSharedStance(given_.shared_stance, conflict), std::string(kSharedStanceRemedy));
    }
  }

  [[nodiscard]] bool Overwrites(Conflict conflict) const {
    return rules_.GroupsFor(conflict).front().method == Method::kOverwrite;
  }

  // Rules by which either side can win make sense only if the other side has them too.
  [[nodiscard]] bool HasMirrorImage() const {
    const auto is_even_handed = [](const Group& group) {
      return group.IsRanked() || group.method == Method::kUseDelta;
    };
    return std::ranges::any_of(rules_.GroupsFor(Conflict::kUpdateRowExists), is_even_handed) &&
           given_.way_back() == WayBack::kLikely;
  }

  [[nodiscard]] bool SidesWouldSwap() const {
    using enum Conflict;
    if (rules_.GroupsFor(kUpdateRowMissing).empty() || rules_.GroupsFor(kDeleteRowExists).empty() ||
        Overwrites(kUpdateRowMissing) != Overwrites(kDeleteRowExists)) {
      return false;
    }
    const bool is_restored =
        Overwrites(kUpdateRowMissing) && given_.has_echoes && rules_.RanksWholeRows();
    return !is_restored && HasMirrorImage();
  }

  // What the loser's side has added since its insert would count on one side only.
  void CheckCountersOfInsert() {
    for (const Group& group : rules_.GroupsFor(Conflict::kUpdateRowExists)) {
      const auto differs = std::ranges::find_if(group.columns, [&](std::size_t column) {
        return !rules_.AreAlike(column, row_.after[column], found_[column]);
      });
      if (group.method == Method::kUseDelta && differs != group.columns.end() &&
          given_.way_back() == WayBack::kLikely) {
        Fail(fmt::format("both sides have inserted it, and their values of {} differ, so USEDELTA "
                         "has no common start",
                         NameOf(*differs)),
             "give each side its own range of keys, and make this row the same on both");
      }
    }
  }

  void InsertNewImage() {
    const std::span<Value> image = NewImage();
    for (std::size_t column = 0; column < image.size(); ++column) {
      image[column] = NewValue(row_, column);
      // With kInsert the mapping has seen to it that the image is whole.
      if (image[column].IsAbsent() && row_.if_missing == IfMissing::kRefuse &&
          rules_.IsComparable(column)) {
        Fail(fmt::format("no such row was found, and the change lacks column {}", NameOf(column)),
             "restore the row on the target, and log whole rows with ADD TRANDATA ... ALLCOLS",
             CodeOfSituation());
      }
    }
    result_.write = MappedRow{.layout = &layout_, .after = image};
  }

  void SettleColumns(Conflict conflict) {
    const std::span<const Group> groups = rules_.GroupsFor(conflict);
    const bool is_update = row_.operation == Operation::kUpdate;
    if (is_update && ChangesKey(row_) && (groups.size() > 1 || groups.front().IsRanked())) {
      Fail("it changes the key of a row that the target has changed too",
           "make this row the same on both sides, and change a key on one side only");
      return;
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

  void SettleGroup(const Group& group, bool is_whole_row) {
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
      Fail(fmt::format("{}, and no resolution takes the columns that both have changed",
                       Situation()),
           "add a DEFAULT resolution for the columns that no COLS names", CodeOfSituation());
    } else {
      Award(group, false);
      if (group.method == Method::kDiscard) {
        Discard();
      }
    }
  }

  [[nodiscard]] bool IsSettledBySide(const Group& group, bool is_whole_row) const {
    if (!group.method || group.IsRanked() || group.method == Method::kUseDelta) {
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

  // Whether the target has other values than the change started from, or than an insert brings.
  [[nodiscard]] bool IsContested(const Group& group) const {
    const std::span<const Value> start = row_.before.empty() ? row_.after : row_.before;
    return std::ranges::any_of(group.columns, [&](std::size_t column) {
      return rules_.IsComparable(column) && !rules_.IsKey(column) &&
             !rules_.AreAlike(column, start[column], found_[column]);
    });
  }

  bool WinsByRank(const Group& group) {
    const std::size_t column = group.ranked_by;
    const std::strong_ordering order = rules_.Rank(group, NewValue(row_, column), found_[column]);
    if (row_.operation == Operation::kUpdate) {
      if (std::is_lt(order) &&
          std::is_lt(rules_.Rank(group, row_.before[column], found_[column]))) {
        return false;
      }
      CheckTrend(group);
      if (std::is_eq(order) && rules_.TrendOf(group, row_) == Trend::kLevel &&
          !IsContested(group)) {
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
    return WinsByValues(group);
  }

  [[nodiscard]] bool WinsByValues(const Group& group) const {
    for (const std::size_t column : group.columns) {
      const Value& offered = NewValue(row_, column);
      if (rules_.IsComparable(column) && !rules_.AreAlike(column, offered, found_[column])) {
        return std::is_gt(rules_.Compare(column, offered, found_[column]));
      }
    }
    return false;
  }

  void CheckTrend(const Group& group) {
    if (!group.IsRanked()) {
      return;
    }
    const std::size_t column = group.ranked_by;
    const bool is_max = group.method == Method::kUseMax;
    const auto fail = [&](const std::string& what) {
      Fail(fmt::format("{}, so {} cannot make the sides agree", what, is_max ? "USEMAX" : "USEMIN"),
           fmt::format("have every update {} {}, and make this row the same on both sides",
                       is_max ? "raise" : "lower", NameOf(column)));
    };
    const Trend trend = rules_.TrendOf(group, row_);
    if (trend == Trend::kRetreats && given_.way_back() != WayBack::kNone) {
      fail(fmt::format("it takes {} back from {} to {}", NameOf(column),
                       Show(column, row_.before[column]), Show(column, NewValue(row_, column))));
    } else if (trend == Trend::kLevel && given_.has_tied(TiePlace(group, row_))) {
      fail(fmt::format("it leaves {}, where the two sides have tied", TiePlace(group, row_)));
    }
  }

  void Award(const Group& group, bool change_wins) {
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

  void AddDifferences(const Group& group) {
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

  // The target may spell the key in another way, and the winner's spelling holds.
  std::span<const Value> KeyOfFoundRow() {
    const std::span<const Value> given = row_.before.empty() ? row_.after : row_.before;
    const std::span<Value> image = NewImage();
    for (const std::size_t column : layout_.key) {
      image[column] =
          rules_.AreAlike(column, given[column], found_[column]) ? given[column] : found_[column];
    }
    return image;
  }

  std::span<Value> NewImage() {
    const std::span<Value> image = storage_.AllocateArray<Value>(layout_.columns.size());
    std::ranges::fill(image, Value());
    return image;
  }

  void Discard() { End(Outcome::kDiscarded, Situation(), "", CodeOfSituation()); }

  void Fail(const std::string& cause, std::string remedy,
            FailureCode code = {.sql_state = std::string(kCannotConvergeState)}) {
    End(Outcome::kFailed, cause, std::move(remedy), std::move(code));
  }

  // The first failure stands.
  void End(Outcome outcome, const std::string& cause, std::string remedy, FailureCode code) {
    if (result_.outcome == Outcome::kFailed) {
      return;
    }
    const std::string which = DescribeRow(*layout_.table, layout_.columns,
                                          row_.before.empty() ? row_.after : row_.before);
    const std::string_view what =
        result_.conflict ? NameOfConflict(*result_.conflict) : "a change of";
    result_.outcome = outcome;
    result_.failure.emplace(
        Error(ErrorCode::kRowRefused,
              fmt::format("table {}: {}{} the row with {}: {}", ToString(layout_.table->name), what,
                          result_.conflict ? " conflict at" : "", which, cause),
              std::move(remedy), rules_.Where()),
        std::move(code));
  }

  [[nodiscard]] const std::string& NameOf(std::size_t column) const {
    return layout_.ColumnAt(column).name;
  }

  [[nodiscard]] std::string Show(std::size_t column, const Value& value) const {
    return ShowValue(value, layout_.columns[column].supplied_as, kMostRankBytesShown);
  }

  const ConflictCase& given_;
  const ConflictRules& rules_;
  const MappedRow& row_;
  const RowLayout& layout_;
  std::span<const Value> found_;
  Storage& storage_;
  Judgement result_;
  // The first compared column that is not as the change expects.
  std::optional<std::size_t> differing_;
  // What the groups have settled on. Absent where the target's value stays.
  std::span<Value> after_;
  bool keeps_some_ = false;
};

}  // namespace

std::string TiePlace(const ConflictRules::Group& group, const MappedRow& row) {
  const std::size_t column = group.ranked_by;
  return fmt::format("{} = {}", row.layout->ColumnAt(column).name,
                     ShowValue(NewValue(row, column), row.layout->columns[column].supplied_as,
                               kMostRankBytesShown));
}

Judgement JudgeConflict(const ConflictCase& given, Storage& storage) {
  return ConflictJudge(given, storage).Judge();
}

}  // namespace trailgate
