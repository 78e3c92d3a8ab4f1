#include "apply/conflict_judge_parts.h"

namespace trailgate {

void ConflictJudge::NoteLostVersion() {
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
  const std::uint64_t offered = rules_.VersionOf(OfferedImage());
  // If both sides have made this version, the one that deletes it gets it back from the other.
  const bool is_twin = has_tied && offered == rules_.VersionOf(found_);
  if (is_twin ? rules_.LetsUpdatesWin() && row_.operation == Operation::kUpdate
              : rules_.LetsDeletesWin() && (result_.has_loser || has_tied)) {
    result_.lost_version = offered;
  }
}

void ConflictJudge::JudgeEcho() {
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

}  // namespace trailgate
