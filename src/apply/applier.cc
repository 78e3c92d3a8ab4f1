#include "apply/applier.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "apply/refused_write.h"
#include "base/stop.h"

namespace trailgate {
namespace {

// A transaction of ordinary size is not split between plans, even if it starts near the limit.
constexpr std::size_t kLongestPlanFactor = 3;
constexpr std::size_t kOversizedBatchBytes = std::size_t{16} << 20;

Checkpoint LoadCheckpoint(Target& target, const CheckpointKey& key) {
  std::optional<Checkpoint> stored = target.LoadCheckpoint(key);
  if (!stored) {
    throw Error(
        ErrorCode::kGap,
        fmt::format("the checkpoint of {} is gone from {}", key.group_name, ToString(key.table)),
        "check that TARGETDB names the right database; to apply the whole trail again, "
        "run DELETE REPLICAT and ADD REPLICAT");
  }
  return *stored;
}

// Reading the same records again cannot mend these.
bool EndsAtOnce(ErrorCode code) {
  return code == ErrorCode::kUnavailable || code == ErrorCode::kStopped ||
         code == ErrorCode::kFenced;
}

}  // namespace

Applier::Applier(TrailReader& trail, Target& target, const Setup& setup, Log& log)
    : trail_(trail),
      setup_(setup),
      log_(log),
      read_(LoadCheckpoint(target, setup.key)),
      writer_(target, setup.key, read_),
      tracker_(*setup.settings, target.Facts()),
      mapper_(*setup.settings, setup.rivals, tracker_.Process(), writer_, log),
      planner_(setup.settings->fold, log) {
  CheckTrailIdentity();
  mapper_.CheckNamedTargets();
  trail_.Seek(read_.position);
  log_.Info(fmt::format("Applying from file {}, RBA {}, after CSN {}.", read_.position.sequence,
                        read_.position.offset, read_.csn));
}

bool Applier::Advance() {
  return Guarded([&] { return ReadAndPlan() || CommitWhenTargetIsFree(); }, true);
}

bool Applier::FinishAt(const TrailPosition& goal) {
  if (open_ || read_.position < goal) {
    return false;
  }
  const auto finish = [&] {
    CommitAll();
    return true;
  };
  return Guarded(finish, false);
}

template <typename Work>
bool Applier::Guarded(const Work& work, bool after_retry) {
  try {
    try {
      return work();
    } catch (const Error&) {
      // A failure of the write under way lies earlier in the trail, so it takes precedence.
      writer_.Wait();
      throw;
    }
  } catch (const RefusedWrite& refused) {
    Retry(refused, refused.SuspectFold());
  } catch (const Error& error) {
    if (EndsAtOnce(error.Code())) {
      throw;
    }
    Retry(error, std::nullopt);
  }
  return after_retry;
}

bool Applier::ReadAndPlan() {
  if (!trail_.Read(batch_)) {
    return false;
  }
  CheckTrailIdentity();
  tracker_.HoldBackLastChange(batch_);
  for (std::size_t index = 0; index < batch_.records.size(); ++index) {
    tracker_.Note(batch_, index);
    std::visit([&](const auto& kind) { Take(kind); }, batch_.records[index]);
  }
  plan_keeps_batch_ = false;
  // A batch of huge rows is written before the next is read, to hold only one at a time.
  const bool oversized = batch_.storage.Bytes() > kOversizedBatchBytes;
  batch_.Clear();
  if (oversized || planner_.Bytes() >= kLongestPlanFactor * setup_.plan_bytes) {
    Send(!open_);
  }
  if (oversized) {
    writer_.Wait();
  }
  return true;
}

// While the target is busy, whatever arrives can still join this batch at no cost in delay.
bool Applier::CommitWhenTargetIsFree() {
  if (!writer_.WaitForRoom(IsLarge(), Milliseconds(1))) {
    return true;
  }
  if (open_ || !HasUnfinishedWork()) {
    return false;
  }
  Send(true);
  return true;
}

void Applier::Take(const BeginRecord& begin) {
  if (setup_.settings->apply_delay.count() > 0) {
    WaitUntil(begin.commit_time + setup_.settings->apply_delay);
  }
  open_ = begin;
  tracker_.Place().trail_position = read_.position;
  ++transactions_;
}

void Applier::WaitUntil(Timestamp due) {
  if (Now() >= due) {
    return;
  }
  CommitAll();
  while (Now() < due) {
    Sleep(std::min(std::chrono::ceil<Milliseconds>(due - Now()), Milliseconds(1000)));
  }
}

void Applier::CommitAll() {
  while (HasUnfinishedWork()) {
    Send(true);
  }
  writer_.Wait();
}

// Under MAXTRANSOPS, the checkpoint counts the changes of a transaction that are in already.
bool Applier::StartChange() {
  const std::uint64_t earlier = tracker_.Place().ordinal - 1;
  if (earlier < read_.changes_applied) {
    return false;
  }
  if (earlier - read_.changes_applied >= setup_.settings->most_operations.value_or(UINT64_MAX)) {
    read_.changes_applied = earlier;
    Send(true);
    transactions_ = 1;
  }
  ++operations_;
  if (!std::exchange(plan_keeps_batch_, true)) {
    planner_.PlanStorage().KeepAll(batch_.storage);
  }
  return true;
}

void Applier::Take(const RowRecord& row) {
  // Values must not be converted for a column's former type.
  if (row.schema != std::exchange(last_schema_, row.schema) && mapper_.HasChanged(*row.schema)) {
    Send(false);
    planner_.Reset(caution_ && caution_->in_order);
    mapper_.Forget();
  }
  if (!StartChange()) {
    return;
  }
  mapped_.clear();
  for (TableMap& map : mapper_.MapsFor(*row.schema)) {
    for (const MappedRow& mapped : map.Map(row, tracker_.Place(), planner_.PlanStorage())) {
      // A row that passes from one MAP's filter to another's must leave before it enters.
      const bool leaves =
          mapped.operation == Operation::kDelete && row.operation == Operation::kUpdate;
      mapped_.insert(leaves ? mapped_.begin() : mapped_.end(), mapped);
    }
  }
  for (const MappedRow& mapped : mapped_) {
    planner_.Add(mapped);
  }
  tracker_.NoteOutput(mapped_.size());
}

void Applier::Take(const TruncateRecord& truncate) {
  if (!StartChange()) {
    return;
  }
  TruncateStep step;
  for (const TruncatedTable& table : truncate.tables) {
    for (TableMap& map : mapper_.MapsFor(*table.schema)) {
      const Toggles& toggles = map.Rule().toggles;
      if (toggles.truncates == TruncatePolicy::kIgnore ||
          !map.PassesTruncate(table, tracker_.Place())) {
        continue;
      }
      if (map.Layout().append_only) {
        planner_.Add(map.MapTruncateRow(planner_.PlanStorage()));
      } else if (mapper_.FollowsTruncate(map, table.schema->table)) {
        step.parts.push_back({map.Layout().table, std::string(table.partition),
                              std::string(table.partition_bounds)});
      }
    }
  }
  planner_.Add(std::move(step));
}

void Applier::Take(const CommitRecord& commit) {
  read_.position = commit.trail_end;
  read_.changes_applied = 0;
  read_.csn = commit.csn;
  read_.commit_time = std::exchange(open_, std::nullopt).value_or(BeginRecord()).commit_time;
  const bool enough_operations =
      operations_ >= setup_.settings->group_operations.value_or(UINT64_MAX);
  const bool enough_transactions =
      caution_ && transactions_ >= std::min(caution_->per_commit, caution_->transactions_left);
  const bool enough_bytes = planner_.Bytes() >= setup_.plan_bytes;
  if (commit_due_ || enough_operations || enough_transactions || enough_bytes) {
    Send(true);
  }
}

// An idle target is left alone, except to let go of a finished trail file.
void Applier::Take(const HeartbeatRecord& heartbeat) {
  commit_due_ = commit_due_ || heartbeat.trail_end.sequence != read_.position.sequence;
  read_.position = heartbeat.trail_end;
}

bool Applier::HasUnfinishedWork() const {
  return transactions_ > 0 || commit_due_ || sync_due_;
}

bool Applier::IsLarge() const {
  return setup_.settings->fold && !caution_ && planner_.Bytes() >= setup_.plan_bytes / 4;
}

void Applier::Send(bool commit) {
  const bool is_large = IsLarge();
  WritePlan plan = planner_.TakePlan();
  plan_keeps_batch_ = false;
  writer_.Write(std::move(plan), commit ? std::optional(read_) : std::nullopt, is_large);
  // A target transaction that has been written to should not stay open longer than it must.
  commit_due_ = !commit;
  sync_due_ = is_large;
  if (!commit) {
    return;
  }
  operations_ = 0;
  const std::uint64_t sent = std::exchange(transactions_, 0);
  sent_ = {sent_.back(), {read_.position, read_.changes_applied, sent}};
  if (caution_) {
    writer_.Wait();
    caution_->transactions_left -= std::min(caution_->transactions_left, sent);
    if (caution_->transactions_left == 0) {
      caution_.reset();
      planner_.Reset(false);
    }
  }
  planner_.ResumeFoldingIfDue();
}

void Applier::CheckTrailIdentity() {
  const std::string id = trail_.TrailId();
  if (!read_.trail_id.empty() && !id.empty() && id != read_.trail_id) {
    throw Error(ErrorCode::kGap,
                "the trail has been made anew since this Replicat's checkpoint was taken",
                "restore the old trail; or reload the target, and DELETE and ADD this Replicat");
  }
  if (!id.empty()) {
    read_.trail_id = id;
  }
}

void Applier::Retry(const Error& error, const std::optional<TableName>& suspect_fold) {
  read_ = writer_.Rollback();
  const auto* const uncommitted = std::ranges::find_if(sent_, [&](const SentCommit& commit) {
    return std::tie(read_.position, read_.changes_applied) <
           std::tie(commit.end, commit.changes_applied);
  });
  const std::uint64_t failed =
      uncommitted == sent_.end() ? transactions_ : uncommitted->transactions;
  if (failed == 0 || (caution_ && caution_->in_order)) {
    const std::string kept =
        fmt::format(". All is applied up to CSN {}, and nothing after it", read_.csn);
    throw Error(error.Code(), error.Cause() + (failed == 0 ? "" : kept), error.Remedy(),
                error.Where());
  }
  if (suspect_fold && planner_.SuspendFolding(*suspect_fold)) {
    log_.Info(
        fmt::format("Table {}: a unique value may have passed between rows, so its changes "
                    "are kept in order for the next minute.",
                    ToString(*suspect_fold)));
  } else {
    caution_ = {
        .transactions_left = failed, .per_commit = (failed + 1) / 2, .in_order = failed == 1};
  }
  planner_.Reset(caution_ && caution_->in_order);
  mapper_.Forget();
  tracker_.Rewind();
  open_.reset();
  transactions_ = 0;
  operations_ = 0;
  sent_ = {};
  commit_due_ = false;
  plan_keeps_batch_ = false;
  trail_.Seek(read_.position);
}

}  // namespace trailgate
