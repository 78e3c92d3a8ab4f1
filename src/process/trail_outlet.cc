#include "process/trail_outlet.h"

#include <utility>

namespace trailgate {

TrailOutlet::TrailOutlet(TrailWriter& trail, const GroupSettings::Trail& line, InputOrder order,
                         SourcePosition position)
    : trail_(&trail),
      line_(&line),
      order_(order),
      appended_{std::move(position)},
      durable_(appended_) {}

void TrailOutlet::InheritKey(const std::optional<std::string>& key_name) {
  if (!line_->encryption_key && !line_->decrypts) {
    trail_->UseKey(key_name);
  }
}

void TrailOutlet::Begin(const BeginRecord& begin, const SourcePosition& previous) {
  begin_ = begin;
  start_ = trail_->Position();
  wants_ = order_.IsPump() ? !order_.Precedes(previous, appended_.position)
                           : begin.csn > appended_.position.csn;
  wants_notices_ = wants_;
  notices_.clear();
}

void TrailOutlet::AppendNotice(const Ddl& notice) {
  if (wants_notices_) {
    Append(DdlRecord{&notices_.emplace_back(notice)});
  }
}

void TrailOutlet::Commit(const CommitRecord& commit) {
  if (std::exchange(in_transaction_, false)) {
    trail_->Append(commit);
    appended_.position.csn = commit.csn;
    appended_.position.token = commit.resume_token;
    appended_.time = begin_.commit_time;
    needs_sync_ = true;
  }
}

void TrailOutlet::TakeBack() {
  if (in_transaction_) {
    Sync();
    trail_->Recover();
    in_transaction_ = false;
  }
  for (const Ddl& notice : notices_) {
    Append(DdlRecord{&notice});
  }
}

void TrailOutlet::AppendHeartbeat(const InputMark& reached) {
  const SourcePosition& position = reached.position;
  if (!in_transaction_ && !order_.Precedes(position, appended_.position)) {
    trail_->Append(
        HeartbeatRecord{.csn = position.csn, .resume_token = position.token, .time = reached.time});
    appended_ = reached;
    needs_sync_ = true;
  }
}

void TrailOutlet::Sync() {
  if (std::exchange(needs_sync_, false)) {
    trail_->Sync();
    durable_ = appended_;
  }
}

}  // namespace trailgate
