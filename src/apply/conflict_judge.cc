#include "apply/conflict_judge.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "apply/conflict_judge_parts.h"

namespace trailgate {

Judgement ConflictJudge::Judge() && {
  result_.found = found_;
  if (!HasWholeKey(row_)) {
    Fail("its key has a NULL, so conflict rules cannot tell which row is meant",
         "use a key whose columns are NOT NULL");
  } else if (given_.is_echo) {
    JudgeHazard(HazardOf(rules_, row_, true, given_.link));
  } else if (row_.operation == Operation::kInsert) {
    JudgeInsert();
  } else if (found_.empty()) {
    JudgeMissingRow();
  } else {
    JudgeFoundRow();
  }
  if (!given_.is_echo && HasWholeKey(row_)) {
    JudgeHazard(HazardOf(rules_, row_, false, given_.link));
  }
  CheckLosingTwice();
  if (result_.outcome == Outcome::kFailed) {
    result_.write.reset();
    result_.ties.clear();
    result_.is_in_doubt = false;
  } else {
    Remember();
  }
  return std::move(result_);
}

void ConflictJudge::JudgeInsert() {
  if (found_.empty()) {
    result_.write = MappedRow{.layout = &layout_, .after = row_.after};
  } else if (Meets(Conflict::kInsertRowExists)) {
    SettleColumns(Conflict::kInsertRowExists);
    CheckCommonStart();
  }
}

void ConflictJudge::JudgeMissingRow() {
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
  if (is_update && ChangesNothing() && rules_.IsEvenHanded() &&
      given_.way_back() != WayBack::kNone) {
    result_.outcome = Outcome::kIgnored;
    return;
  }
  if (SettleRow(conflict)) {
    InsertNewImage();
  }
  result_.has_loser = is_update;
}

void ConflictJudge::JudgeFoundRow() {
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

bool ConflictJudge::ChangesNothing() const {
  for (std::size_t column = 0; column < row_.before.size(); ++column) {
    if (rules_.IsComparable(column) && (row_.before[column].IsAbsent() || Modifies(row_, column))) {
      return false;
    }
  }
  return true;
}

bool ConflictJudge::Meets(Conflict conflict) {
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

bool ConflictJudge::SettleRow(Conflict conflict) {
  // An insert that such an update has overtaken will lose to it.
  if (conflict != Conflict::kUpdateRowMissing || !rules_.LetsUpdatesWin()) {
    CheckOrder(Situation(),
               "if another Replicat is behind, let it catch up and start again; otherwise make "
               "this row the same on all sites, and mark rows as deleted by an update");
  }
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

bool ConflictJudge::Overwrites(Conflict conflict) const {
  return rules_.GroupsFor(conflict).front().method == Method::kOverwrite;
}

void ConflictJudge::InsertNewImage() {
  const std::span<const Value> image = OfferedImage();
  for (std::size_t column = 0; column < image.size(); ++column) {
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

std::span<const Value> ConflictJudge::KeyOfFoundRow() {
  const std::span<const Value> given = row_.before.empty() ? row_.after : row_.before;
  const std::span<Value> image = NewImage();
  for (const std::size_t column : layout_.key) {
    image[column] =
        rules_.AreAlike(column, given[column], found_[column]) ? given[column] : found_[column];
  }
  return image;
}

std::span<Value> ConflictJudge::NewImage() {
  const std::span<Value> image = storage_.AllocateArray<Value>(layout_.columns.size());
  std::ranges::fill(image, Value());
  return image;
}

std::span<const Value> ConflictJudge::OfferedImage() {
  const std::span<Value> image = NewImage();
  for (std::size_t column = 0; column < image.size(); ++column) {
    image[column] = NewValue(row_, column);
  }
  return image;
}

Judgement JudgeConflict(const ConflictCase& given, Storage& storage) {
  return ConflictJudge(given, storage).Judge();
}

}  // namespace trailgate
