#include "process/capture_loop.h"

#include <algorithm>
#include <utility>

#include "process/pump_token.h"

namespace trailgate {
namespace {

// A source that is never drained still has its transactions made durable this often.
constexpr Milliseconds kSyncInterval{50};
constexpr std::size_t kRowsPerHeartbeat = 10'000;
// A pump passes on each heartbeat that it reads, and makes its own only when those stay away.
constexpr Milliseconds kPumpHeartbeatInterval = kHeartbeatInterval * 3 / 2;

}  // namespace

CaptureLoop::CaptureLoop(const Group& group, CaptureInput& input, ChangeTracker& tracker,
                         CaptureRules& rules, std::vector<TrailOutlet> outlets, Monitor& monitor)
    : order_(group),
      skip_through_(group.skip_through),
      input_(input),
      tracker_(tracker),
      rules_(rules),
      outlets_(std::move(outlets)),
      monitor_(monitor),
      tally_(monitor),
      reached_(Durable()) {
  InheritKey();
  ReportProgress();
}

void CaptureLoop::Step(Milliseconds patience) {
  const bool drained = input_.Read(batch_, patience) == ReadState::kDrained;
  InheritKey();
  tracker_.HoldBackLastChange(batch_);
  for (std::size_t index = 0; index < batch_.records.size(); ++index) {
    tracker_.Note(batch_, index);
    std::visit([&](const auto& kind) { Take(kind); }, batch_.records[index]);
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
    AppendHeartbeats(false);
    MakeDurable();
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
  for (TrailOutlet& outlet : outlets_) {
    outlet.Begin(begin, reached_.position);
  }
}

void CaptureLoop::Take(const RowRecord& row) {
  ++rows_since_heartbeat_;
  for (const Branch& branch : BranchesOf(*row.schema)) {
    if (!Enter(branch)) {
      continue;
    }
    CaptureRules::Output& output = *branch.output;
    const auto write = [&](const RowRecord& written) {
      branch.outlet->Append(written);
      tally_.Count(branch.flow, written.operation);
      tracker_.NoteOutput(1);
    };
    if (row.encoded.empty()) {
      RowRecord keyed = row;
      keyed.schema = output.source.get();
      for (const MappedRow& mapped : output.map.Map(keyed, tracker_.Place(), batch_.storage)) {
        write(output.ToRecord(mapped, row, batch_.storage));
      }
    } else if (Includes(output.map.Rule().toggles.operations, row.operation)) {
      write(row);
    }
  }
}

void CaptureLoop::Take(const TruncateRecord& truncate) {
  std::vector<std::vector<TruncatedTable>> by_trail(outlets_.size());
  for (const TruncatedTable& table : truncate.tables) {
    for (const Branch& branch : BranchesOf(*table.schema)) {
      CaptureRules::Output& output = *branch.output;
      if (Enter(branch) && output.map.PassesTruncate(table, tracker_.Place()) &&
          rules_.FollowsTruncate(output)) {
        TruncatedTable& written = by_trail[output.map.Rule().trail].emplace_back(table);
        written.schema = output.written.get();
        written.tokens = output.Tokens(table.tokens, batch_.storage);
        tally_.CountTruncate(branch.flow);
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
  tally_.Commit();
  reached_.position.csn = commit.csn;
  reached_.position.token = commit.resume_token;
  reached_.time = transaction_.commit_time;
}

void CaptureLoop::Take(const HeartbeatRecord& heartbeat) {
  reached_.position.csn = heartbeat.csn;
  reached_.position.token = heartbeat.resume_token;
  if (heartbeat.time != Timestamp()) {
    reached_.time = heartbeat.time;
  }
  if (order_.IsPump()) {
    next_heartbeat_ = {};
  }
}

const std::vector<CaptureLoop::Branch>& CaptureLoop::BranchesOf(const TableSchema& table) {
  const auto [entry, is_new] = branches_.try_emplace(&table);
  if (is_new) {
    for (CaptureRules::Output& output : rules_.OutputsFor(table)) {
      TrailOutlet& outlet = outlets_[output.map.Rule().trail];
      const Flow flow{table.table.name, output.written->table.name, outlet.Name()};
      entry->second.push_back({&output, &outlet, tally_.Register(flow)});
    }
  }
  return entry->second;
}

bool CaptureLoop::Enter(const Branch& branch) {
  tracker_.Place().trail_position = branch.outlet->TransactionStart();
  return branch.outlet->Wants() && transaction_.csn > skip_through_;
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
  tally_.Publish();
  ReportProgress();
  input_.Acknowledge(Durable().position);
  next_sync_ = Deadline(kSyncInterval);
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
    progress.read = DecodePumpToken(reached_.position.token).position;
    progress.needed_from = DecodePumpToken(durable.position.token).position;
  }
  monitor_.Reached(progress);
}

}  // namespace trailgate
