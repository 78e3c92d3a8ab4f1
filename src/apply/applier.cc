#include "apply/applier.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "apply/refused_write.h"
#include "base/stop.h"

namespace trailgate {
namespace {

// A transaction of ordinary size is not split between plans, even if it starts near the limit.
constexpr std::size_t kLongestPlanFactor = 3;
constexpr std::size_t kOversizedBatchBytes = std::size_t{16} << 20;
// Rows that are written early for SQLEXEC are not folded, and a row's versions pile up until
// commit.
constexpr std::uint64_t kMostOperationsWrittenEarly = 2000;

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

TrailPosition StartOf(const Checkpoint& stored, const TrailPosition& first_read) {
  return stored.trail_id.empty() ? std::max(stored.position, first_read) : stored.position;
}

// Whether this echo could bring back a row that has lost a conflict.
bool MayRestore(const GroupSettings& settings, const RowRecord& echo) {
  return echo.operation != Operation::kDelete &&
         std::ranges::any_of(settings.rules, [&](const TableRule& rule) {
           return rule.conflicts && Matches(rule.source, echo.schema->table);
         });
}

// Messages take each table as it comes, so they cannot drift from it.
Applier::Setup SetupFor(Target& target, Applier::Setup setup) {
  if (target.AsPublisher() != nullptr) {
    setup.drift = {};
  }
  return setup;
}

BackgroundWriter::Setup WritingFor(const Applier::Setup& setup, const Checkpoint& stored,
                                   Log& log) {
  return {.committer = {&setup.key, setup.ledger ? setup.ledger->commit : nullptr},
          .stored = stored,
          .workers = WorkersFor(*setup.settings, setup.group, log),
          .pace = &setup.memory->pace};
}

}  // namespace

Checkpoint StartingCheckpoint(Target& target, const CheckpointKey& key,
                              const TrailPosition& first_read) {
  Checkpoint checkpoint = LoadCheckpoint(target, key);
  checkpoint.position = StartOf(checkpoint, first_read);
  return checkpoint;
}

Applier::Applier(TrailReader& trail, Target& target, const Setup& setup, Log& log)
    : trail_(trail),
      setup_(SetupFor(target, setup)),
      log_(log),
      read_(setup.ledger ? setup.ledger->start : LoadCheckpoint(target, setup.key)),
      start_(StartOf(read_, setup.first_read)),
      source_time_(read_.commit_time),
      latest_csn_(read_.csn),
      plans_per_commit_(target.PlansPerCommit()),
      tracker_(*setup.settings, target.Facts()),
      calls_([this]() -> SqlSession& { return Session(); }, log),
      batch_(target, *setup.settings, WritingFor(setup_, read_, log), *setup.monitor, log),
      mapper_({*setup.settings, tracker_.Process(), calls_, log}, setup.rivals, batch_.Writer()),
      paths_({*setup.settings, setup_.key, tracker_.Process().database, mapper_, batch_, log},
             target),
      router_(mapper_, calls_, batch_, paths_, setup.memory->effects) {
  read_.position = start_;
  CheckTrailIdentity();
  if (setup.keep_trail_from) {
    batch_.KeepTrailFrom(*setup.keep_trail_from);
  }
  batch_.Failures().ExpectConflicts(target, *setup.settings, setup.key);
  mapper_.SetCutOffs(setup.cut_offs);
  mapper_.OverrideCollisions(setup.memory->collision_overrides);
  // A schema change may have dropped one, or may yet make it.
  if (mapper_.Publishes() || (setup.settings->ddl == nullptr &&
                              std::ranges::none_of(setup.loads, &TableLoad::IsVacated))) {
    mapper_.CheckNamedTargets();
  }
  drift_.Rewind(read_);
  trail_.Seek(read_.position);
  trail_.Expect({read_.position, read_.csn});
  batch_.ReportIdle(read_, source_time_);
  log_.Info(fmt::format("Applying from file {}, RBA {}, after CSN {}.", read_.position.sequence,
                        read_.position.offset, read_.csn));
  // The reply to an event's commit may have been lost with the last connection.
  setup.memory->effects.ForgetAfter(read_.csn, read_.changes_applied);
  if (read_.changes_applied == 0) {
    setup.memory->effects.AfterCommit();
  }
}

bool Applier::Advance() {
  GoOnIfLoadHasEnded();
  if (Guarded([&] { return ReadAndPlan() || CommitWhenTargetIsFree(); }, true)) {
    return true;
  }
  if (std::exchange(setup_.memory->skip_next, false)) {
    log_.Warning("No transaction was waiting, so SKIPTRANSACTION has skipped none.");
  }
  setup_.skip->Reached(latest_csn_, read_.position);
  drift_.Save();
  batch_.Failures().DoubtTarget();
  batch_.ReportIdle(read_, source_time_);
  if (AwaitsLoad()) {
    setup_.monitor->Doing(Activity::kWaiting, "the load of a table that is to be altered");
  } else {
    setup_.monitor->Doing(Activity::kAtEnd, "");
  }
  return false;
}

bool Applier::FinishAt(const TrailPosition& goal) {
  if (open_ || read_.position < goal) {
    return false;
  }
  const auto finish = [&] {
    CommitAll();
    batch_.ReportIdle(read_, source_time_);
    return true;
  };
  return Guarded(finish, false);
}

void Applier::StopAfter(std::optional<Csn> csn) {
  stop_after_ = csn;
  is_at_stop_ = AwaitsLoad();
}

bool Applier::HasReachedStop() const {
  return !open_ && stop_after_ && ((is_at_stop_ && !AwaitsLoad()) || latest_csn_ >= *stop_after_);
}

void Applier::OverrideCollisions(const CollisionOverride& sent) {
  setup_.memory->collision_overrides.push_back(sent);
  ForgetTarget();
  mapper_.OverrideCollisions(setup_.memory->collision_overrides);
}

template <typename Work>
bool Applier::Guarded(const Work& work, bool after_retry) {
  try {
    try {
      return work();
    } catch (const Error&) {
      // A failure of the write under way lies earlier in the trail, so it takes precedence.
      batch_.Writer().Wait();
      throw;
    }
  } catch (const Error& error) {
    // Reading the same records again cannot mend those.
    if (EndsConnection(error.Code())) {
      throw;
    }
    Retry(error);
  }
  return after_retry;
}

bool Applier::ReadAndPlan() {
  if (is_at_stop_ || !trail_.Read(input_)) {
    return false;
  }
  setup_.monitor->Doing(Activity::kWorking, "");
  CheckTrailIdentity();
  tracker_.HoldBackLastChange(input_);
  batch_.TakeInputFrom(input_.storage);
  for (std::size_t index = 0; index < input_.records.size(); ++index) {
    if (StopsBefore(input_.records[index])) {
      break;
    }
    tracker_.Note(input_, index);
    std::visit([&](const auto& kind) { Take(kind); }, input_.records[index]);
    if (batch_.Bytes() >= input_.storage.Bytes() + (kLongestPlanFactor * setup_.plan_bytes)) {
      Send(!open_);
    }
  }
  // A batch of huge rows is written before the next is read, to hold only one at a time.
  const bool oversized = input_.storage.Bytes() > kOversizedBatchBytes;
  input_.Clear();
  if (oversized || batch_.Bytes() >= kLongestPlanFactor * setup_.plan_bytes) {
    Send(!open_);
  }
  if (oversized) {
    batch_.Writer().Wait();
  }
  return true;
}

bool Applier::StopsBefore(const Record& record) {
  const auto* const begin = std::get_if<BeginRecord>(&record);
  is_at_stop_ = begin != nullptr &&
                (begin->csn > stop_after_.value_or(UINT64_MAX) || begin->csn == awaits_load_at_);
  if (is_at_stop_) {
    tracker_.Rewind();
    trail_.Seek(read_.position);
  }
  return is_at_stop_;
}

// While the target is busy, whatever arrives can still join this batch at no cost in delay.
bool Applier::CommitWhenTargetIsFree() {
  if (!batch_.Writer().WaitForRoom(open_ ? BackgroundWriter::Size() : BatchSize(),
                                   Milliseconds(1))) {
    return true;
  }
  if (open_ || !HasUnfinishedWork()) {
    return false;
  }
  Send(true);
  batch_.Failures().DoubtTarget();
  return true;
}

void Applier::Take(const BeginRecord& begin) {
  if (setup_.settings->apply_delay.count() > 0) {
    WaitUntil(begin.commit_time + setup_.settings->apply_delay);
  }
  if (begin.csn == suspect_.csn) {
    CommitAll();
    commit_due_ = true;
    if (suspect_.in_order) {
      caution_ = {.transactions_left = 1, .per_commit = 1, .in_order = true};
      batch_.Plans().Reset(true);
    }
  }
  if (mapper_.Reach(begin.csn)) {
    Send(false);
    ForgetTarget();
  }
  open_is_skipped_ = setup_.skip->Covers(begin.csn, read_.position);
  router_.Begin(VerdictOn(begin.csn));
  open_ = begin;
  last_schema_ = nullptr;
  tracker_.Place().trail_position = read_.position;
  ++transactions_;
}

std::optional<Verdict> Applier::VerdictOn(Csn csn) {
  ApplyMemory& memory = *setup_.memory;
  if (memory.skip_next && !open_is_skipped_) {
    memory.skip_next = false;
    memory.skipped = csn;
    log_.Warning(fmt::format("Skipping the transaction with CSN {}, on request.", csn));
  }
  if (memory.skipped == csn) {
    return Verdict({Verdict::Kind::kSkip, csn});
  }
  return suspect_.csn == csn ? suspect_.verdict : std::nullopt;
}

void Applier::WaitUntil(Timestamp due) {
  if (Now() >= due) {
    return;
  }
  CommitAll();
  setup_.monitor->Doing(Activity::kWaiting, "DEFERAPPLYINTERVAL");
  while (Now() < due) {
    Sleep(std::min(std::chrono::ceil<Milliseconds>(due - Now()), Milliseconds(1000)));
  }
}

void Applier::CommitAll() {
  while (HasUnfinishedWork()) {
    Send(true);
  }
  batch_.Writer().Wait();
}

// Under MAXTRANSOPS, the checkpoint counts the changes of a transaction that are in already.
bool Applier::StartChange() {
  const std::uint64_t earlier = tracker_.Place().ordinal - 1;
  if (earlier < read_.changes_applied || open_is_skipped_) {
    return false;
  }
  if (earlier - read_.changes_applied >= setup_.settings->most_operations.value_or(UINT64_MAX)) {
    read_.changes_applied = earlier;
    Send(true);
    transactions_ = 1;
  }
  ++operations_;
  return true;
}

void Applier::Take(const RowRecord& row) {
  if (!StartChange()) {
    return;
  }
  const ChangeContext& place = tracker_.Place();
  if (paths_.TurnsBack(*row.schema, row.via)) {
    if (batch_.Failures().NoteEcho() && MayRestore(*setup_.settings, row)) {
      // As in Meet().
      if (mapper_.HasChanged(*row.schema)) {
        Send(false);
        ForgetTarget();
      }
      router_.RouteEcho(row, place);
    }
    return;
  }
  if (row.schema != std::exchange(last_schema_, row.schema) &&
      !drift_.Knows(*row.schema, place.transaction.csn)) {
    Meet(*row.schema, false);
  }
  std::optional<std::size_t> rows = router_.Route(row, place, transactions_ == 1);
  if (!rows && (place.ordinal > 1 || router_.HasActed())) {
    throw Verdict({Verdict::Kind::kCommitEarlier, place.transaction.csn});
  }
  // Nothing of this transaction is in the batch yet, so the earlier ones can go without it.
  if (!rows) {
    --transactions_;
    Send(true);
    transactions_ = 1;
    rows = router_.Route(row, place, true);
  }
  tracker_.NoteOutput(rows.value_or(0));
  if (!row.schema->cascades.empty() && !router_.LeavesOut(place) &&
      cascades_.Follow(row, place.transaction.csn, [&](RowRecord child) {
        child.via = row.via;
        TakeCascaded(child);
      })) {
    batch_.TakeInputFrom(input_.storage);
  }
}

void Applier::TakeCascaded(const RowRecord& row) {
  ChangeContext& place = tracker_.Place();
  ++place.cascaded;
  if (!router_.Route(row, place, transactions_ == 1)) {
    throw Verdict({Verdict::Kind::kCommitEarlier, place.transaction.csn});
  }
  if (batch_.Bytes() >= kLongestPlanFactor * setup_.plan_bytes) {
    Send(false);
  }
}

void Applier::Take(const TruncateRecord& truncate) {
  if (!StartChange()) {
    return;
  }
  const ChangeContext& place = tracker_.Place();
  std::vector<TruncatedTable> tables(truncate.tables.begin(), truncate.tables.end());
  std::erase_if(tables,
                [&](const auto& table) { return paths_.TurnsBack(*table.schema, table.via); });
  for (const TruncatedTable& table : tables) {
    if (!drift_.Knows(*table.schema, place.transaction.csn)) {
      Meet(*table.schema, table.partition.empty());
    }
    if (!table.partition.empty()) {
      ReloadWithoutPartition(*table.schema);
    }
  }
  tracker_.NoteOutput(router_.Route(TruncateRecord{tables}, place, transactions_ == 1));
}

void Applier::Take(const CommitRecord& commit) {
  read_.position = commit.trail_end;
  read_.changes_applied = 0;
  read_.csn = commit.csn;
  latest_csn_ = commit.csn;
  setup_.skip->Reached(commit.csn, read_.position);
  read_.commit_time = std::exchange(open_, std::nullopt).value_or(BeginRecord()).commit_time;
  source_time_ = read_.commit_time;
  if (book_.AwaitsCommit()) {
    FinishLoadRecords();
  }
  if (EventEffects& effects = setup_.memory->effects; effects.AwaitsCommit(commit.csn)) {
    CommitAll();
    effects.AfterCommit();
    return;
  }
  const bool enough_operations =
      batch_.Writer().IsEnough(operations_) ||
      operations_ >= setup_.settings->group_operations.value_or(
                         batch_.HasWrittenEarly() ? kMostOperationsWrittenEarly : UINT64_MAX);
  const bool enough_transactions =
      caution_ && transactions_ >= std::min(caution_->per_commit, caution_->transactions_left);
  const bool is_full = batch_.Bytes() >= setup_.plan_bytes;
  const bool enough_plans = is_full && ++full_plans_ >= plans_per_commit_;
  if (commit_due_ || enough_operations || enough_transactions || enough_plans) {
    Send(true);
  } else if (is_full) {
    Send(false);
    commit_due_ = false;
  }
}

// An idle target is left alone, except to let go of a finished trail file.
void Applier::Take(const HeartbeatRecord& heartbeat) {
  commit_due_ = commit_due_ || heartbeat.trail_end.sequence != read_.position.sequence;
  read_.position = heartbeat.trail_end;
  latest_csn_ = heartbeat.csn;
  source_time_ = std::max(source_time_, heartbeat.time);
}

bool Applier::HasUnfinishedWork() const {
  return transactions_ > 0 || commit_due_ || sync_due_;
}

BackgroundWriter::Size Applier::BatchSize() const {
  return {operations_,
          setup_.settings->fold && !caution_ && batch_.Bytes() >= setup_.plan_bytes / 4};
}

void Applier::Send(bool commit) {
  if (commit) {
    drift_.Save();
  }
  sync_due_ = batch_.Send(commit ? std::optional(read_) : std::nullopt, source_time_, BatchSize());
  // A target transaction that has been written to should not stay open longer than it must.
  commit_due_ = !commit;
  if (!commit) {
    return;
  }
  operations_ = 0;
  full_plans_ = 0;
  const std::uint64_t sent = std::exchange(transactions_, 0);
  sent_.push_back({read_.position, read_.changes_applied, sent});
  if (sent_.size() > batch_.Writer().MostUnderWay()) {
    sent_.pop_front();
  }
  if (caution_) {
    batch_.Writer().Wait();
    caution_->transactions_left -= std::min(caution_->transactions_left, sent);
    if (caution_->transactions_left == 0) {
      caution_.reset();
      batch_.Plans().Reset(false);
    }
  }
  batch_.Plans().ResumeFoldingIfDue();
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

void Applier::ForgetTarget() {
  batch_.Plans().Reset(IsAlone());
  mapper_.Forget();
  paths_.Forget();
  cascades_.Forget();
  drift_.Forget();
  last_schema_ = nullptr;
}

}  // namespace trailgate
