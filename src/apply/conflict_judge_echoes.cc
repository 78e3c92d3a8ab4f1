#include <algorithm>

#include "apply/conflict_judge_parts.h"
#include "apply/conflict_stance.h"

namespace trailgate {
namespace {

constexpr std::string_view kForgetRowRemedy =
    "make this row the same on all sites, delete its entries in the table of conflicts, and start "
    "again";

}  // namespace

void ConflictJudge::JudgeHazard(Hazard hazard) {
  const std::string remedy = std::string(kForgetRowRemedy) + "; mark rows as deleted by an update";
  if (hazard == Hazard::kKeyUsedAgain) {
    FailInPair(
        "its key has had a conflict and is inserted again, so a change of the old row may be "
        "merged into the new one on one side only",
        remedy + ", or use each key once");
  } else if (hazard == Hazard::kOrderMatters) {
    FailForOrder("it has had a conflict, and a site has deleted it or changed it to no higher rank",
                 remedy + ", and have every update raise the rank");
  } else if (hazard == Hazard::kOvertaken) {
    Fail(
        "another site's change has had a conflict there, and with three or more sites that change "
        "may have overtaken this one, so the sites might not agree",
        remedy);
  } else if (hazard == Hazard::kLostVersion) {
    JudgeLostVersion();
  } else if (hazard == Hazard::kFollowsLoser) {
    if (!found_.empty() && rules_.VersionOf(found_) == rules_.VersionOf(row_.before)) {
      FailForVersionUsedAgain();
    }
  } else if (hazard == Hazard::kVersionUsedAgain) {
    const bool ends_alike = row_.after.empty() || found_.empty()
                                ? row_.after.empty() == found_.empty()
                                : rules_.VersionOf(ImageAfter(row_)) == rules_.VersionOf(found_);
    if (!given_.is_echo || !ends_alike) {
      FailForVersionUsedAgain();
    }
  }
}

// Two echoes of it might come, and could not be told apart.
void ConflictJudge::CheckLosingTwice() {
  if (result_.conflict && result_.write && !found_.empty() && rules_.RanksWholeRows() &&
      given_.link.CanFollow() && given_.link.remembers(rules_.VersionOf(found_))) {
    FailForVersionUsedAgain();
  }
}

void ConflictJudge::FailForVersionUsedAgain() {
  FailInPair(
      "it has the same values again as in an earlier conflict, so the sides may take one version "
      "for the other",
      std::string(kForgetRowRemedy) + "; give the table a time that every write sets");
}

void ConflictJudge::JudgeLostVersion() {
  const bool is_delete = row_.operation == Operation::kDelete;
  const bool swaps_inserts = !rules_.GroupsFor(Conflict::kInsertRowExists).empty() &&
                             Overwrites(Conflict::kInsertRowExists);
  // The other side may have let a delete overwrite it, and will then restore it in turn.
  const bool comes_back = rules_.LetsUpdatesWin() && Overwrites(Conflict::kDeleteRowExists);
  if (rules_.LetsDeletesWin() && (is_delete || !swaps_inserts)) {
    JudgeEchoWhereDeletesWin();
  } else if (!is_delete && rules_.RanksWholeRows()) {
    Restore();
  } else if (is_delete && YieldsWholeRows(rules_)) {
    JudgeEchoWhereTargetYields();
  } else if (is_delete == HoldsLostVersion() && !comes_back) {
    FailForVersionUsedAgain();
  }
}

bool ConflictJudge::HoldsLostVersion() const {
  if (found_.empty()) {
    return false;
  }
  const std::vector<std::uint64_t> held = MemoriesOfVersion(rules_, found_);
  return std::ranges::all_of(LostVersionsIn(rules_, row_, given_.link), [&](std::uint64_t lost) {
    return std::ranges::count(held, lost) > 0;
  });
}

void ConflictJudge::Restore() {
  const Group& group = rules_.GroupsFor(Conflict::kUpdateRowExists).front();
  if (found_.empty()) {
    result_.conflict = Conflict::kUpdateRowMissing;
    result_.write = MappedRow{.layout = &layout_, .after = OfferedImage()};
    result_.outcome = Outcome::kRestored;
  } else if (!HoldsLostVersion() && WinsByRank(group)) {
    result_.conflict = Conflict::kUpdateRowExists;
    after_ = NewImage();
    Award(group, true);
    result_.write = MappedRow{&layout_, Operation::kUpdate, KeyOfFoundRow(), after_};
    result_.outcome = Outcome::kRestored;
    result_.has_loser = true;
  }
}

void ConflictJudge::JudgeEchoWhereDeletesWin() {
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

void ConflictJudge::JudgeEchoWhereTargetYields() {
  if (!found_.empty()) {
    FailInPair(
        "it has had a conflict, and is here again before its delete has come back, so the site "
        "that always wins may be left without it",
        std::string(kForgetRowRemedy) + "; mark rows as deleted by an update");
  }
}

void ConflictJudge::Remember() {
  const bool is_noteworthy = result_.conflict || result_.is_in_doubt;
  const bool first_needs_order = IsFirstToNeedOrder(rules_, row_, given_.link);
  if ((!is_noteworthy && !first_needs_order) || given_.way_back() == WayBack::kNone) {
    return;
  }
  if (is_noteworthy) {
    RememberConflict();
  }
  if (needs_order_ || first_needs_order || result_.outcome == Outcome::kRestored) {
    result_.memories.push_back(MemoryOfOrder(given_.link));
  }
}

void ConflictJudge::RememberConflict() {
  if (!OnlyAdds()) {
    RememberLostVersion();
    RememberParts();
    RememberFalls();
    const std::span<const Value> image = row_.before.empty() ? row_.after : row_.before;
    result_.memories.push_back(MemoryOfKey(rules_, row_, image));
    if (result_.conflict && !given_.link.CanFollow()) {
      result_.memories.push_back(MemoryOfEarlyChange(rules_, row_, image));
    }
  }
  // A sum may well come back to where it was.
  if (result_.conflict && !given_.is_echo && !row_.before.empty() && !rules_.MergesRows()) {
    result_.memories.push_back(MemoryOfStart(rules_, row_.before));
  }
  if (result_.outcome == Outcome::kRestored) {
    result_.forgets = rules_.VersionOf(ImageAfter(row_));
    result_.memories.push_back(MemoryOfPart(rules_, ImageAfter(row_), Part::kKept));
  }
  if (result_.is_in_doubt) {
    RememberAndShow(MemoryOfDoubt(given_.link));
  }
  if (takes_side_ && result_.conflict) {
    RememberAndShow(
        MemoryOfSide(given_.link.source, *result_.conflict, StanceOf(rules_.Clauses())));
  }
}

bool ConflictJudge::OnlyAdds() const {
  const auto both_have_changed = [&](const Group& group) {
    return group.method != Method::kUseDelta && IsContested(group) &&
           rules_.TrendOf(group, row_) != Trend::kUntouched;
  };
  return result_.conflict == Conflict::kUpdateRowExists && rules_.MergesRows() && !needs_order_ &&
         !result_.has_loser && result_.ties.empty() &&
         std::ranges::none_of(rules_.GroupsFor(Conflict::kUpdateRowExists), both_have_changed);
}

void ConflictJudge::RememberLostVersion() {
  const bool has_tied = !result_.ties.empty();
  if (result_.write) {
    if (result_.conflict && !found_.empty()) {
      result_.memories = MemoriesOfVersion(rules_, found_);
    }
    return;
  }
  if (given_.is_echo || row_.operation == Operation::kDelete) {
    return;
  }
  const std::uint64_t offered = rules_.VersionOf(ImageAfter(row_));
  // If both sides have made this version, the one that deletes it gets it back from the other.
  const bool is_twin = !found_.empty() && offered == rules_.VersionOf(found_);
  if (is_twin || (rules_.LetsDeletesWin() && (result_.has_loser || has_tied))) {
    result_.memories.push_back(offered);
  }
}

// The application may make either version again, after deleting the row.
void ConflictJudge::RememberParts() {
  if (!result_.conflict || result_.write || given_.is_echo || rules_.MergesRows()) {
    return;
  }
  if (!found_.empty() && rules_.RanksWholeRows()) {
    result_.memories.push_back(MemoryOfPart(rules_, found_, Part::kKept));
  }
  const std::vector<Value> offered = ImageAfter(row_);
  if (!row_.after.empty() &&
      (found_.empty() || rules_.VersionOf(offered) != rules_.VersionOf(found_))) {
    result_.memories.push_back(MemoryOfPart(rules_, offered, Part::kRefused));
  }
}

// Where whole rows are ranked, the version that it started from is remembered instead.
void ConflictJudge::RememberFalls() {
  if (result_.ties.empty() || row_.operation != Operation::kUpdate || !rules_.MergesRows()) {
    return;
  }
  for (const Group& group : rules_.GroupsFor(Conflict::kUpdateRowExists)) {
    if (FallsAtOneRank(rules_, group, row_)) {
      result_.memories.push_back(MemoryOfFall(rules_, row_, TiePlace(group, row_)));
    }
  }
}

// Two sides that both keep their own row write nothing, and so would never hear of each other.
void ConflictJudge::RememberAndShow(std::uint64_t memory) {
  result_.memories.push_back(memory);
  if (result_.write || found_.empty() || given_.link.remembers(memory)) {
    return;
  }
  const std::span<Value> same = NewImage();
  for (std::size_t column = 0; column < same.size(); ++column) {
    if (rules_.IsComparable(column) && !rules_.IsKey(column)) {
      same[column] = found_[column];
      break;
    }
  }
  result_.write = MappedRow{&layout_, Operation::kUpdate, KeyOfFoundRow(), same};
}

}  // namespace trailgate
