#pragma once

#include "home/group.h"

namespace trailgate {

// Which transactions a group passes over because of START or ALTER.
//
// CSNs may start again, lower, when a trail's source is replaced. So a reader notes where in the
// trail its skip ended, and passes over nothing from there on.
class CsnSkip {
 public:
  // `group` must outlive it. With `saves`, the caller holds its lock.
  CsnSkip(Group& group, bool saves) : group_(group), saves_(saves) {}

  // `start` is where the transaction starts in the trail that the group reads, if any.
  [[nodiscard]] bool Covers(Csn csn, const TrailPosition& start) const {
    return start < group_.applied_until ||
           (csn <= group_.skip_through && (!HasEnded() || start < group_.skip_end));
  }

  // Call at each commit, and at the trail's end. Elsewhere a high CSN proves nothing, as lower ones
  // may follow it.
  void Reached(Csn csn, const TrailPosition& position) {
    if (HasEnded() || csn < group_.skip_through || group_.trail.empty()) {
      return;
    }
    group_.ended_skip = group_.skip_through;
    group_.skip_end = position;
    if (saves_) {
      SaveGroup(group_);
    }
  }

  [[nodiscard]] bool HasEnded() const {
    return group_.skip_through == 0 || group_.ended_skip == group_.skip_through;
  }

 private:
  Group& group_;
  bool saves_;
};

// Replaces the group's skip, even by the same one.
inline void SkipThrough(Csn csn, Group& group) {
  if (csn < group.skip_through || csn == 0) {
    group.applied_until = {};
  }
  group.skip_through = csn;
  group.ended_skip = 0;
}

}  // namespace trailgate
