#pragma once

#include <optional>
#include <vector>

#include "apply/applier.h"
#include "home/monitor.h"
#include "process/goal.h"

namespace trailgate {

// A Replicat's side of home/pause.h. It hands on all other requests.
class Pauses {
 public:
  // All must outlive it.
  Pauses(const Group& group, Monitor& monitor, Log& log)
      : group_(group), monitor_(monitor), log_(log) {}

  // Call before each session reads its checkpoint.
  void WaitUntilFree();

  // Call after each step; `busy` is what that returned. Stands still for as long as it is asked to.
  // Returns whether the session must end, since its tables may have been changed.
  [[nodiscard]] bool Serve(Applier& applier, TrailReader& trail, bool busy);

  // An answer from upstream is due, which does not wake a reader of the trail.
  [[nodiscard]] bool IsOnItsWay() const { return errand_.has_value(); }

  // Nor does a request. One often follows a start or a pause, as during a cut-over's outage.
  [[nodiscard]] bool ExpectsRequest() const { return !attentive_until_.Passed(); }

  [[nodiscard]] std::vector<ControlRequest>& OtherRequests() { return others_; }

 private:
  // RUN TO.
  struct Errand {
    ControlRequest request;
    Goal end_of_input;
  };

  void TakeRequests();
  [[nodiscard]] bool FinishErrand(Errand& errand, Applier& applier, TrailReader& trail);
  void StandStill(Applier& applier);

  const Group& group_;
  Monitor& monitor_;
  Log& log_;
  std::optional<ControlRequest> pause_;
  bool pause_answered_ = false;
  bool tables_may_change_ = false;
  std::optional<ControlRequest> run_to_;
  std::optional<Errand> errand_;
  std::vector<ControlRequest> others_;
  Deadline attentive_until_;
};

}  // namespace trailgate
