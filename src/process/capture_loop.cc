#include "process/capture_loop.h"

#include <algorithm>
#include <utility>

#include "home/monitor.h"

namespace trailgate {
namespace {

constexpr Milliseconds kReadPatience{100};
// A source that is never drained still has its transactions made durable this often.
constexpr Milliseconds kSyncInterval{50};
constexpr std::size_t kRowsPerHeartbeat = 10'000;

}  // namespace

CaptureLoop::CaptureLoop(Source& source, ChangeTracker& tracker, CaptureRules& rules,
                         std::vector<TrailOutlet> outlets)
    : source_(source),
      tracker_(tracker),
      rules_(rules),
      outlets_(std::move(outlets)),
      reached_(Durable()) {}

void CaptureLoop::Step(std::optional<Csn> wanted) {
  const bool drained = source_.Read(batch_, kReadPatience) == ReadState::kDrained;
  tracker_.HoldBackLastChange(batch_);
  for (std::size_t index = 0; index < batch_.records.size(); ++index) {
    tracker_.Note(batch_, index);
    std::visit([&](const auto& kind) { Take(kind); }, batch_.records[index]);
  }
  if (!drained && !next_sync_.Passed()) {
    return;
  }
  if (next_heartbeat_.Passed() || rows_since_heartbeat_ >= kRowsPerHeartbeat ||
      (wanted && reached_.csn >= *wanted)) {
    for (TrailOutlet& outlet : outlets_) {
      outlet.AppendHeartbeat(reached_);
    }
    next_heartbeat_ = Deadline(kHeartbeatInterval);
    rows_since_heartbeat_ = drained ? 0 : rows_since_heartbeat_;
  }
  if (std::ranges::any_of(outlets_, &TrailOutlet::NeedsSync)) {
    MakeDurable();
  }
}

const SourcePosition& CaptureLoop::Durable() const {
  const auto durable_csn = [](const TrailOutlet& outlet) { return outlet.Durable().csn; };
  return std::ranges::min_element(outlets_, {}, durable_csn)->Durable();
}

void CaptureLoop::Take(const BeginRecord& begin) {
  for (TrailOutlet& outlet : outlets_) {
    outlet.Begin(begin);
  }
}

void CaptureLoop::Take(const RowRecord& row) {
  ++rows_since_heartbeat_;
  for (CaptureRules::Output& output : rules_.OutputsFor(*row.schema)) {
    TrailOutlet* const outlet = OutletFor(output);
    if (outlet == nullptr) {
      continue;
    }
    RowRecord keyed = row;
    keyed.schema = output.source.get();
    for (const MappedRow& mapped : output.map.Map(keyed, tracker_.Place(), batch_.storage)) {
      outlet->Append(output.ToRecord(mapped, batch_.storage));
      tracker_.NoteOutput(1);
    }
  }
}

void CaptureLoop::Take(const TruncateRecord& truncate) {
  std::vector<std::vector<TruncatedTable>> by_trail(outlets_.size());
  for (const TruncatedTable& table : truncate.tables) {
    for (CaptureRules::Output& output : rules_.OutputsFor(*table.schema)) {
      if (OutletFor(output) != nullptr && output.map.PassesTruncate(table, tracker_.Place()) &&
          rules_.FollowsTruncate(output)) {
        by_trail[output.map.Rule().trail].push_back({output.written.get(), table.partition,
                                                     table.partition_bounds,
                                                     output.map.Tokens(batch_.storage)});
      }
    }
  }
  for (std::size_t trail = 0; trail < outlets_.size(); ++trail) {
    if (!by_trail[trail].empty()) {
      outlets_[trail].Append(TruncateRecord{by_trail[trail]});
    }
  }
}

void CaptureLoop::Take(const CommitRecord& commit) {
  for (TrailOutlet& outlet : outlets_) {
    outlet.Commit(commit);
  }
  reached_.csn = commit.csn;
  reached_.token = commit.resume_token;
}

void CaptureLoop::Take(const HeartbeatRecord& heartbeat) {
  reached_ = {heartbeat.csn, std::string(heartbeat.resume_token)};
}

TrailOutlet* CaptureLoop::OutletFor(const CaptureRules::Output& output) {
  TrailOutlet& outlet = outlets_[output.map.Rule().trail];
  tracker_.Place().trail_position = outlet.TransactionStart();
  return outlet.Wants() ? &outlet : nullptr;
}

// Once acknowledged, the source may discard its log and leave the trails as the only copy. A crash
// between these two steps is harmless, as recovery knows repeated transactions by their position.
void CaptureLoop::MakeDurable() {
  for (TrailOutlet& outlet : outlets_) {
    outlet.Sync();
  }
  source_.Acknowledge(Durable());
  next_sync_ = Deadline(kSyncInterval);
}

}  // namespace trailgate
