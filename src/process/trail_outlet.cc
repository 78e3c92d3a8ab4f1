#include "process/trail_outlet.h"

#include <utility>

namespace trailgate {

TrailOutlet::TrailOutlet(TrailWriter& trail, SourcePosition position)
    : trail_(&trail), appended_(position), durable_(std::move(position)) {}

void TrailOutlet::Begin(const BeginRecord& begin) {
  begin_ = begin;
  start_ = trail_->Position();
}

void TrailOutlet::Append(const Record& change) {
  if (!std::exchange(in_transaction_, true)) {
    trail_->Append(begin_);
  }
  trail_->Append(change);
}

void TrailOutlet::Commit(const CommitRecord& commit) {
  if (std::exchange(in_transaction_, false)) {
    trail_->Append(commit);
    appended_.csn = commit.csn;
    appended_.token = commit.resume_token;
  }
}

void TrailOutlet::AppendHeartbeat(const SourcePosition& reached) {
  if (!in_transaction_ && reached.csn > appended_.csn) {
    trail_->Append(
        HeartbeatRecord{.csn = reached.csn, .resume_token = reached.token, .time = Now()});
    appended_ = reached;
  }
}

void TrailOutlet::Sync() {
  if (NeedsSync()) {
    trail_->Sync();
    durable_ = appended_;
  }
}

}  // namespace trailgate
