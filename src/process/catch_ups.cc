#include "process/catch_ups.h"

#include <utility>

#include "home/requests.h"

namespace trailgate {

void CatchUps::Add(std::optional<ControlRequest> request) {
  waiters_.push_back({std::move(request)});
}

void CatchUps::ForgetQueries() {
  for (Waiter& waiter : waiters_) {
    waiter.query = nullptr;
  }
}

void CatchUps::Serve(CaptureInput& input, CaptureLoop& loop) {
  for (auto waiter = waiters_.begin(); waiter != waiters_.end();) {
    const bool refused = !LookForEnd(*waiter, input);
    const std::optional<SourcePosition>& end = waiter->end;
    const bool done = end && loop.MakeDurableThrough(*end);
    if (const std::optional<ControlRequest>& request = waiter->request; done && request) {
      request->Reply(kDoneReply);
    }
    waiter = refused || done ? waiters_.erase(waiter) : std::next(waiter);
  }
}

bool CatchUps::LookForEnd(Waiter& waiter, CaptureInput& input) {
  if (waiter.end) {
    return true;
  }
  if (!waiter.query) {
    waiter.query = input.AskForEnd();
  }
  try {
    waiter.end = waiter.query();
  } catch (const Error& error) {
    // That the writer upstream has ended is the asker's failure, and not this pump's.
    if (!waiter.request || error.Code() != ErrorCode::kNotFound) {
      throw;
    }
    waiter.request->Reply(RefusedReply(error.Cause()));
    return false;
  }
  return true;
}

}  // namespace trailgate
