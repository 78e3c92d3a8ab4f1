#include "apply/applier.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "apply/refused_write.h"

namespace trailgate {
namespace {

constexpr std::size_t kOversizedBatchBytes = std::size_t{16} << 20;
constexpr std::size_t kMessagePlanBytes = std::size_t{4} << 20;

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

// Messages are not folded.
Applier::Setup SetupFor(Target& target, Applier::Setup setup) {
  if (target.AsPublisher() != nullptr) {
    setup.plan_bytes = std::min(setup.plan_bytes, kMessagePlanBytes);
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
  batch_.Failures().ExpectConflicts(
      target, *setup.settings, setup.key,
      [this](const TableName& source) { return paths_.WayBackSeen(source); });
  mapper_.SetCutOffs(setup.cut_offs);
  mapper_.OverrideCollisions(setup.memory->collision_overrides);
  mapper_.AssumeTables(setup.tables);
  // A schema change may have dropped one, or may yet make it.
  if (mapper_.Publishes() || (setup.settings->ddl == nullptr &&
                              std::ranges::none_of(setup.loads, &TableLoad::IsVacated))) {
    mapper_.CheckNamedTargets();
  }
  batch_.Writer().OpenPeers();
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
    // Reading the same records again on this connection cannot mend such an error.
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
  mapper_.DoubtListing();
  tracker_.HoldBackLastChange(input_);
  batch_.TakeInputFrom(input_.storage);
  for (std::size_t index = 0; index < input_.records.size(); ++index) {
    if (StopsBefore(input_.records[index])) {
      break;
    }
    tracker_.Note(input_, index);
    std::visit([&](const auto& kind) { Take(kind); }, input_.records[index]);
    if (batch_.Bytes() >= input_.storage.Bytes() + LongestPlanBytes()) {
      Send(!open_);
    }
  }
  // A batch of huge rows is written before the next is read, to hold only one at a time.
  const bool oversized = input_.storage.Bytes() > kOversizedBatchBytes;
  input_.Clear();
  if (oversized || batch_.Bytes() >= LongestPlanBytes()) {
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
  mapper_.DoubtListing();
  ForgetDescriptions();
}

void Applier::ForgetDescriptions() {
  batch_.Plans().Reset(IsAlone());
  mapper_.Forget();
  paths_.Forget();
  cascades_.Forget();
  drift_.Forget();
  last_schema_ = nullptr;
}

}  // namespace trailgate
