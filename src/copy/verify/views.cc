#include "copy/verify/views.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <thread>

#include "apply/applier.h"
#include "base/stop.h"
#include "connectors/open.h"
#include "copy/checkpoint_key.h"
#include "copy/seat.h"
#include "copy/source_reference.h"
#include "copy/verify/upstream_runs.h"
#include "home/pause.h"
#include "home/status_file.h"

namespace trailgate::verify {
namespace {

using std::chrono::seconds;

constexpr std::size_t kMostTablesAtOnce = 4;
// Open transactions can hold up the source's snapshot, and the Replicat stands still meanwhile.
constexpr auto kPatienceWhilePaused = std::to_array({seconds(2), seconds(4), seconds(8)});
constexpr seconds kRestBetweenPauses{1};
constexpr seconds kSourcePatience{120};
constexpr seconds kReplicatPatience{30};

}  // namespace

Views::Views(const Plan& plan, Log& log)
    : plan_(plan),
      log_(log),
      readers_(std::clamp<std::size_t>(
          std::min<std::size_t>(plan.subjects.size(), std::thread::hardware_concurrency()), 1,
          kMostTablesAtOnce)) {}

std::unique_ptr<Views> Views::OfFlowingTables(const Plan& plan, Log& log) {
  auto views = std::make_unique<Views>(plan, log);
  if (views->TryAtOneMoment()) {
    return views;
  }
  // In this order, the target's snapshot lies between the checkpoint and the source's, whatever the
  // Replicat does.
  views->applied_ = views->OpenTarget();
  views->OpenSource(kSourcePatience);
  // As it goes on, the trail behind it may be purged.
  if (IsAlive(ReadStatus(plan.feed.replicat.group.name))) {
    std::ignore = views->Pending();
  }
  return views;
}

std::unique_ptr<Views> Views::OfHeldTables(const Plan& plan, Log& log) {
  auto views = std::make_unique<Views>(plan, log);
  views->tables_are_held_ = true;
  views->OpenSource(kSourcePatience);
  views->OpenTarget();
  return views;
}

bool Views::TryAtOneMoment() {
  const Stage& replicat = plan_.feed.replicat;
  const Status status = ReadStatus(replicat.group.name);
  std::string obstacle = "is not running";
  if (IsAlive(status) && replicat.settings.apply_delay > seconds(0)) {
    obstacle = "is under DEFERAPPLYINTERVAL";
  } else if (IsAlive(status) && status.activity == Activity::kSuspended) {
    obstacle = "is suspended";
    is_stuck_ = true;
  } else if (IsAlive(status)) {
    obstacle = "could not be brought to the moment of the source's snapshot";
    for (const seconds patience : kPatienceWhilePaused) {
      if (const std::optional<bool> outcome = TryWhilePaused(patience)) {
        if (*outcome) {
          return true;
        }
        break;
      }
      Sleep(kRestBetweenPauses);
    }
  }
  source_.reset();
  log_.Info(fmt::format("REPLICAT {} {}, so rows with changes in flight cannot be judged.",
                        replicat.group.name, obstacle));
  return false;
}

std::optional<bool> Views::TryWhilePaused(Milliseconds source_patience) {
  enum class Step : std::uint8_t { kPausing, kSnapshot, kRunning };
  Step step = Step::kPausing;
  try {
    Pause pause(plan_.feed.replicat.group.name, Pause::Then::kGoOn, log_, kReplicatPatience);
    step = Step::kSnapshot;
    OpenSource(source_patience);
    step = Step::kRunning;
    RunStoppedUpstream(plan_.feed, log_);
    if (!pause.RunTo(source_->At())) {
      return false;
    }
    OpenTarget();
    return true;
  } catch (const Error& error) {
    if (error.Code() != ErrorCode::kUnavailable) {
      throw;
    }
    log_.Warning(error.Cause());
    is_stuck_ = step == Step::kPausing;
    return step == Step::kSnapshot ? std::nullopt : std::optional(false);
  }
}

void Views::OpenSource(Milliseconds patience) {
  source_ = OpenFeedSnapshot(plan_.feed, {.readers = readers_, .patience = patience}, log_);
}

Applied Views::OpenTarget() {
  const Group& replicat = plan_.feed.replicat.group;
  const Group stored = AsStoredNow(replicat);
  const std::unique_ptr<trailgate::Target> target = trailgate::OpenTarget(plan_.feed.Target());
  RequireSeatIsHere(stored, *target);
  Applied applied{.checkpoint = {.position = stored.first_read}};
  if (stored.checkpoint_table) {
    applied.checkpoint = StartingCheckpoint(*target, CheckpointKeyOf(stored), stored.first_read);
  }
  loads_before_ = ReadLoads(replicat, *target);
  target_ = OpenSnapshot(plan_.feed.Target(), {.positioned = false, .readers = readers_}, log_);
  loads_after_ = ReadLoads(replicat, *target);
  applied.loads = loads_before_;
  return applied;
}

std::size_t Views::ReaderCount() const {
  return std::min(source_->ReaderCount(), target_->ReaderCount());
}

std::optional<Error> Views::Unsettled(const Subject& subject) const {
  const Stage& replicat = plan_.feed.replicat;
  for (const TableFlow& flow : subject.flows) {
    const auto before = loads_before_.find(flow.Pair());
    const auto after = loads_after_.find(flow.Pair());
    if (tables_are_held_ || (after == loads_after_.end() && !replicat.settings.loads_new_tables)) {
      continue;
    }
    if (after == loads_after_.end()) {
      return Error(ErrorCode::kInUse, "it has not been loaded yet",
                   fmt::format("let REPLICAT {} run until it has loaded it", replicat.group.name));
    }
    if (before == loads_before_.end() || before->second != after->second ||
        after->second.state != TableLoad::State::kJoined) {
      return Error(ErrorCode::kInUse, "it is held for a load or a repair",
                   "wait for that to end; if it was interrupted, give its command again");
    }
  }
  return std::nullopt;
}

const InFlight* Views::Pending() {
  const std::scoped_lock lock(mutex_);
  if (pending_failure_) {
    throw Error(*pending_failure_);
  }
  if (applied_ && !pending_) {
    try {
      RunStoppedUpstream(plan_.feed, log_);
      pending_.emplace(plan_, *applied_, source_->At());
    } catch (const Error& error) {
      pending_failure_ = error;
      throw;
    }
  }
  return pending_ ? &*pending_ : nullptr;
}

}  // namespace trailgate::verify
