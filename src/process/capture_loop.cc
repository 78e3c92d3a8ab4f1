#include "process/capture_loop.h"

#include <utility>

namespace trailgate {
namespace {

constexpr Milliseconds kReadPatience{100};
// A source that is never drained still has its transactions made durable this often.
constexpr Milliseconds kSyncInterval{50};
// Without heartbeats, other tables' traffic would pile up in the source's log.
constexpr Milliseconds kHeartbeatInterval{1000};

}  // namespace

CaptureLoop::CaptureLoop(Source& source, CaptureRules& rules, TrailWriter& trail,
                         SourcePosition start)
    : source_(source),
      rules_(rules),
      trail_(trail),
      durable_(start.csn),
      appended_(std::move(start)) {}

void CaptureLoop::Step(std::optional<Csn> wanted) {
  const ReadState state = source_.Read(batch_, kReadPatience);
  rules_.Apply(batch_);
  for (const Record& record : batch_.records) {
    Append(record);
  }
  if (idle_position_ && (next_heartbeat_.Passed() || (wanted && idle_position_->csn >= *wanted))) {
    AppendIdlePosition(*std::exchange(idle_position_, std::nullopt));
  }
  if (appended_.csn > durable_ && (state == ReadState::kDrained || next_sync_.Passed())) {
    MakeDurable();
  }
}

void CaptureLoop::Append(const Record& record) {
  if (const auto* const heartbeat = std::get_if<HeartbeatRecord>(&record)) {
    idle_position_ = {heartbeat->csn, std::string(heartbeat->resume_token)};
    return;
  }
  idle_position_.reset();
  trail_.Append(record);
  if (const auto* const commit = std::get_if<CommitRecord>(&record)) {
    appended_.csn = commit->csn;
    appended_.token = commit->resume_token;
  }
}

void CaptureLoop::AppendIdlePosition(SourcePosition position) {
  trail_.Append(
      HeartbeatRecord{.csn = position.csn, .resume_token = position.token, .time = Now()});
  appended_ = std::move(position);
  next_heartbeat_ = Deadline(kHeartbeatInterval);
}

// Once acknowledged, the source may discard its log and leave the trail as the only copy. A crash
// between these two steps is harmless, as recovery knows repeated transactions by their position.
void CaptureLoop::MakeDurable() {
  trail_.Sync();
  source_.Acknowledge(appended_);
  durable_ = appended_.csn;
  next_sync_ = Deadline(kSyncInterval);
}

}  // namespace trailgate
