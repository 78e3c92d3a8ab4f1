#pragma once

#include <list>
#include <optional>

#include "home/control.h"
#include "process/capture_input.h"
#include "process/capture_loop.h"

namespace trailgate {

// Those who wait for an Extract to catch up. They outlive a lost connection.
class CatchUps {
 public:
  // With no request, it is the group's own --until-caught-up.
  void Add(std::optional<ControlRequest> request);

  [[nodiscard]] bool Empty() const { return waiters_.empty(); }

  // Call it before the input that Serve() was last given is replaced.
  void ForgetQueries();

  // Answers those whose end the loop has reached, once it has made that durable.
  void Serve(CaptureInput& input, CaptureLoop& loop);

 private:
  struct Waiter {
    std::optional<ControlRequest> request;
    CaptureInput::EndQuery query;
    std::optional<SourcePosition> end;
  };

  // Returns false if it has been refused.
  [[nodiscard]] static bool LookForEnd(Waiter& waiter, CaptureInput& input);

  std::list<Waiter> waiters_;
};

}  // namespace trailgate
