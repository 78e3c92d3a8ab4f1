#pragma once

#include <utility>

#include "base/error.h"

namespace trailgate::trail {

// Refuses all work between a failure and the next recovery. A sync that follows a failed one may
// succeed without writing anything.
class RecoveryGuard {
 public:
  void Recover(const auto& recover) {
    usable_ = true;
    Run(recover);
  }

  void Run(const auto& action) {
    if (!std::exchange(usable_, false)) {
      throw Error(ErrorCode::kIo, "the trail must be recovered first", "start the Extract again");
    }
    action();
    usable_ = true;
  }

 private:
  bool usable_ = false;
};

}  // namespace trailgate::trail
