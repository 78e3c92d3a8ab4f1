#pragma once

#include "base/clock.h"
#include "base/stop.h"

namespace trailgate::publish {

// For waits within a commit. A stop in the middle of one would have its messages sent again, so the
// commit goes on for as long as it gets anywhere.
class Patience {
 public:
  void NoteProgress() { last_progress_ = SteadyClock::now(); }

  [[nodiscard]] bool HasWaited(SteadyClock::duration time) const {
    return SteadyClock::now() - last_progress_ >= time;
  }

  void ThrowIfStuckAtStop() const {
    if (HasWaited(std::chrono::seconds(5))) {
      ThrowIfStopRequested();
    }
  }

 private:
  SteadyClock::time_point last_progress_ = SteadyClock::now();
};

}  // namespace trailgate::publish
