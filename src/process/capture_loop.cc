#include "process/capture_loop.h"

#include <algorithm>
#include <utility>

#include "mapping/discards.h"
#include "trail/pump_token.h"

namespace trailgate {
namespace {

// A source that is never drained still has its transactions made durable this often.
constexpr Milliseconds kSyncInterval{50};
constexpr std::size_t kRowsPerHeartbeat = 10'000;
// A pump passes on each heartbeat that it reads, and makes its own only when those stay away.
constexpr Milliseconds kPumpHeartbeatInterval = kHeartbeatInterval * 3 / 2;

// A trail that has a transaction fires no event for it again.
Csn FurthestCsn(const std::vector<TrailOutlet>& outlets) {
  Csn furthest = 0;
  for (const TrailOutlet& outlet : outlets) {
    furthest = std::max(furthest, outlet.Durable().position.csn);
  }
  return furthest;
}

}  // namespace

CaptureLoop::CaptureLoop(Group& group, CaptureInput& input, const CaptureRouter::Parts& parts,
                         std::vector<TrailOutlet> outlets, Log& log)
    : order_(group),
      skip_(group, true),
      input_(input),
      tracker_(parts.mapping.Tracker()),
      effects_(parts.effects),
      outlets_(std::move(outlets)),
      monitor_(parts.monitor),
      log_(log),
      discards_(OpenDiscardFile(parts.settings, {FurthestCsn(outlets_)})),
      router_(
          parts, order_.IsPump(), outlets_, discards_, [this] { MakeAllDurable(); }, log),
      reached_(Durable()) {
  InheritKey();
  ReportProgress();
  effects_.ForgetAfter(reached_.position.csn, 0);
  effects_.AfterCommit();
}

void CaptureLoop::Step(Milliseconds patience) {
  const bool drained = input_.Read(batch_, patience) == ReadState::kDrained;
  InheritKey();
  tracker_.HoldBackLastChange(batch_);
  for (std::size_t index = 0; index < batch_.records.size(); ++index) {
    tracker_.Note(batch_, index);
    std::visit([&](const auto& kind) { Take(kind); }, batch_.records[index]);
  }
  if (drained) {
    NoteReached();
  }
  if (!drained && !next_sync_.Passed()) {
    return;
  }
  if (next_heartbeat_.Passed()) {
    AppendHeartbeats(true);
    next_heartbeat_ = Deadline(order_.IsPump() ? kPumpHeartbeatInterval : kHeartbeatInterval);
  } else if (rows_since_heartbeat_ >= kRowsPerHeartbeat) {
    AppendHeartbeats(false);
    rows_since_heartbeat_ = drained ? 0 : rows_since_heartbeat_;
  }
  MakeDurable();
  const Activity activity = drained ? Activity::kAtEnd : Activity::kWorking;
  if (std::exchange(activity_, activity) != activity) {
    monitor_.Doing(activity, {});
  }
}

bool CaptureLoop::MakeDurableThrough(const SourcePosition& position) {
  if (!order_.Precedes(reached_.position, position)) {
    MakeAllDurable();
  }
  return !order_.Precedes(Durable().position, position);
}

void CaptureLoop::RollOver() {
  for (TrailOutlet& outlet : outlets_) {
    outlet.RollOver();
  }
  AppendHeartbeats(true);
  MakeDurable();
}

void CaptureLoop::Take(const BeginRecord& begin) {
  transaction_ = begin;
  const TrailPosition start = ReachedInTrail();
  effects_.Begin(start);
  const bool is_skipped = skip_.Covers(begin.csn, start);
  for (TrailOutlet& outlet : outlets_) {
    outlet.Begin(begin, reached_.position);
    if (is_skipped) {
      outlet.PassOver();
    }
  }
}

void CaptureLoop::Take(const RowRecord& row) {
  ++rows_since_heartbeat_;
  router_.Route(row);
}

void CaptureLoop::Take(const TruncateRecord& truncate) {
  router_.Route(truncate);
}

void CaptureLoop::Take(const DdlRecord& change) {
  router_.Route(change);
}

void CaptureLoop::Take(const CommitRecord& commit) {
  // A trail may make the commit durable at any time from here on.
  const bool has_discards = discards_.WaitingEntries() > 0;
  if (has_discards) {
    discards_.Prepare({commit.csn});
  }
  for (TrailOutlet& outlet : outlets_) {
    outlet.Commit(commit);
  }
  router_.Commit();
  reached_.position.csn = commit.csn;
  reached_.position.token = commit.resume_token;
  reached_.time = transaction_.commit_time;
  NoteReached();
  if (has_discards) {
    MakeAllDurable();
    PublishDiscards(discards_, log_);
  }
  if (effects_.AwaitsCommit(commit.csn)) {
    MakeAllDurable();
    effects_.AfterCommit();
  }
}

void CaptureLoop::Take(const HeartbeatRecord& heartbeat) {
  reached_.position.csn = heartbeat.csn;
  reached_.position.token = heartbeat.resume_token;
  // It may tell of a time before the last commit, which would mislead a search for a time.
  reached_.time = std::max(reached_.time, heartbeat.time);
  if (order_.IsPump()) {
    next_heartbeat_ = {};
  }
}

TrailPosition CaptureLoop::ReachedInTrail() const {
  return order_.IsPump() ? DecodePumpToken(reached_.position.token).position : TrailPosition();
}

void CaptureLoop::NoteReached() {
  if (!skip_.HasEnded()) {
    skip_.Reached(reached_.position.csn, ReachedInTrail());
  }
}

void CaptureLoop::InheritKey() {
  for (TrailOutlet& outlet : outlets_) {
    outlet.InheritKey(input_.KeyName());
  }
}

void CaptureLoop::AppendHeartbeats(bool even_if_unmoved) {
  for (TrailOutlet& outlet : outlets_) {
    if (even_if_unmoved || outlet.IsBehind(reached_.position)) {
      outlet.AppendHeartbeat(reached_);
    }
  }
}

// Once acknowledged, the source may discard its log and leave the trails as the only copy. A crash
// between these two steps is harmless, as recovery knows repeated transactions by their position.
void CaptureLoop::MakeDurable() {
  if (std::ranges::none_of(outlets_, &TrailOutlet::NeedsSync)) {
    return;
  }
  for (TrailOutlet& outlet : outlets_) {
    outlet.Sync();
  }
  router_.PublishCounts();
  ReportProgress();
  input_.Acknowledge(Durable().position);
  next_sync_ = Deadline(kSyncInterval);
}

void CaptureLoop::MakeAllDurable() {
  AppendHeartbeats(false);
  MakeDurable();
}

const InputMark& CaptureLoop::Durable() const {
  const auto is_behind = [&](const TrailOutlet& left, const TrailOutlet& right) {
    return order_.Precedes(left.Durable().position, right.Durable().position);
  };
  return std::ranges::min_element(outlets_, is_behind)->Durable();
}

void CaptureLoop::ReportProgress() {
  const InputMark& durable = Durable();
  Progress progress{.csn = durable.position.csn, .source_time = durable.time};
  if (order_.IsPump()) {
    progress.read = ReachedInTrail();
    progress.needed_from = DecodePumpToken(durable.position.token).position;
  }
  monitor_.Reached(progress);
}

}  // namespace trailgate
