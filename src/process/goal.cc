#include "process/goal.h"

#include <fmt/core.h>

#include "home/monitor.h"

namespace trailgate {

Goal::Goal(const std::optional<Group>& writer, Log& log) {
  if (writer) {
    call_ = ControlCall::Send(writer->name, kCatchUpRequest);
  }
  if (writer && call_) {
    log.Info(fmt::format("Waiting for EXTRACT {} to catch up first.", writer->name));
  }
}

std::optional<TrailPosition> Goal::Position(TrailReader& trail) {
  if (position_) {
    return position_;
  }
  const std::optional<std::string> reply = call_ ? call_->PollReply() : std::string(kDoneReply);
  if (reply && *reply != kDoneReply) {
    throw Error(ErrorCode::kNotFound, "the Extract ended before it had caught up",
                "see its report; run it with --until-caught-up, then this group again");
  }
  if (reply) {
    position_ = trail.DurableEnd();
  }
  return position_;
}

}  // namespace trailgate
