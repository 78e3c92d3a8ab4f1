// What Applier does when the trail describes a table in a way that is new to it, or has a notice.

#include <algorithm>

#include "apply/applier.h"

namespace trailgate {

void Applier::Meet(const TableSchema& source, bool empties) {
  const ChangeContext& place = tracker_.Place();
  const Csn csn = place.transaction.csn;
  const bool is_applied = !router_.LeavesOut(place);
  const bool has_drifted = is_applied && drift_.HasDrifted(source, csn);
  // All that has the old description must be in before anyone alters the target.
  if (has_drifted && transactions_ > 1) {
    throw Verdict::CommitBefore(csn);
  }
  // Values must not be converted for a column's former type.
  if (has_drifted || mapper_.HasChanged(source)) {
    Send(false);
    ForgetDescriptions();
  }
  if (has_drifted) {
    FollowDrift(source, drift_.Judge(source, place, empties));
  }
  if (is_applied) {
    drift_.Accept(source, place);
  }
  last_schema_ = nullptr;
}

// It is about an earlier change, so it counts even in a transaction that is skipped or ignored.
void Applier::TakeNotice(const Ddl& ddl) {
  if (StartChange()) {
    Heed(*ddl.notice);
  }
}

void Applier::Heed(const TableNotice& notice) {
  const ChangeContext& place = tracker_.Place();
  if (drift_.HasDrifted(notice, place.transaction.csn)) {
    if (transactions_ > 1) {
      throw Verdict::CommitBefore(place.transaction.csn);
    }
    Send(false);
    ForgetDescriptions();
    FollowDrift(*notice.table, drift_.Judge(notice, place));
  }
  drift_.Accept(notice, place);
  last_schema_ = nullptr;
}

void Applier::ReloadWithoutPartition(const TableSchema& source) {
  const ChangeContext& place = tracker_.Place();
  if (router_.LeavesOut(place)) {
    return;
  }
  const std::vector<DriftWatch::Step> steps =
      drift_.JudgeEmptiedPartition(source, place.transaction.csn);
  if (steps.empty()) {
    return;
  }
  if (transactions_ > 1) {
    throw Verdict::CommitBefore(place.transaction.csn);
  }
  Send(false);
  FollowDrift(source, steps);
}

void Applier::FollowDrift(const TableSchema& source, std::span<const DriftWatch::Step> steps) {
  if (steps.empty()) {
    return;
  }
  const auto alters = [](const DriftWatch::Step& step) { return !step.ruling.additions.empty(); };
  if (std::ranges::any_of(steps, alters)) {
    PrepareToAlter();
    paths_.PrepareToFollow(source);
  }
  drift_.Follow(steps, tracker_.Place());
  ForgetDescriptions();
  commit_due_ = true;
}

}  // namespace trailgate
