#include "copy/handover.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/stop.h"
#include "connectors/open.h"
#include "connectors/trails.h"
#include "copy/checkpoint_key.h"
#include "copy/feed_advisor.h"
#include "copy/load_mark.h"
#include "copy/seat.h"
#include "copy/side_applier.h"
#include "copy/source_reference.h"
#include "home/cutover_record.h"
#include "home/group_lock.h"
#include "home/held_tables.h"
#include "home/keys.h"
#include "home/lock_wait.h"
#include "home/pause.h"
#include "home/unbooked_change.h"

namespace trailgate {
namespace {

constexpr Milliseconds kHandoverPoll{50};
// The Replicat is paused for the last stretch of a catch-up, once stretches are this short.
constexpr Milliseconds kShortStretch{500};
constexpr int kMostStretches = 20;

Group RequireStored(const Group& group) {
  const std::optional<Group> stored = FindGroup(group.name);
  if (!stored || stored->id != group.id) {
    throw Error(ErrorCode::kNotFound, fmt::format("REPLICAT {} has been deleted", group.name),
                "add it again, and repeat the command");
  }
  return *stored;
}

// A Replicat that holds its lock is about to create the checkpoint itself.
CheckpointKey RequireCheckpoint(const Group& replicat, Target& target, Log& log) {
  while (!RequireStored(replicat).checkpoint_table) {
    try {
      const GroupLock lock(replicat.name);
      Group group = RequireStored(replicat);
      CreateCheckpointOnce(group, target, log);
    } catch (const Error& error) {
      if (error.Code() != ErrorCode::kInUse) {
        throw;
      }
      Sleep(kHandoverPoll);
    }
  }
  return CheckpointKeyOf(RequireStored(replicat));
}

std::optional<TableLoad> RecordOf(const TablePair& pair, const TableLoads& loads) {
  const auto found = loads.find(pair);
  return found == loads.end() ? std::nullopt : std::optional(found->second);
}

// Whether the Replicat has passed over changes that the table lacks.
bool IsBehind(const TableLoad& load, const Checkpoint& replicat) {
  return replicat.changes_applied > 0 ||
         (load.csn < replicat.csn && load.held_at < replicat.position);
}

// A Replicat that takes over in another home is not paused, and reads the loads only once. So they
// are committed with the seat's row, and fail if that has changed.
void CommitLoadsWhileSeated(const Group& replicat, const CheckpointKey& key,
                            std::span<const TableLoad> loads, Target& target) {
  const std::optional<Seat> seat = FindSeat(replicat, target);
  if (!seat) {
    target.CommitLoads(key, loads);
    return;
  }
  RequireSeatIsHere(replicat, target);
  try {
    target.WriteLoads(key, {}, loads);
    target.Commit(seat->key, seat->row, seat->row);
  } catch (const Error& error) {
    if (error.Code() == ErrorCode::kFenced) {
      target.Rollback();
      RequireSeatIsHere(replicat, target);
    }
    throw;
  }
}

// A schema change that empties a table may put back the keys to it unchecked.
std::vector<TablePair> UncheckedChildren(std::span<const TableLoad> parents, TableMaker& maker,
                                         const Feed& feed, CaptureSetup& source, Target& target) {
  std::vector<TableName> names;
  for (const TableLoad& parent : parents) {
    if (parent.is_for_ddl) {
      std::ranges::move(maker.UncheckedChildrenOf(parent.pair.target), std::back_inserter(names));
    }
  }
  if (names.empty()) {
    return {};
  }
  std::vector<TablePair> children;
  for (const TableFlow& flow : ListFlows(feed, source, target)) {
    if (flow.is_plain && std::ranges::count(names, flow.target) != 0) {
      children.push_back(flow.Pair());
    }
  }
  return children;
}

// Adds to `loads` those that it lacks.
void AskForForeignKeys(std::span<const TablePair> pairs, const TableLoads& stored,
                       std::vector<TableLoad>& loads) {
  for (const TablePair& pair : pairs) {
    auto load = std::ranges::find(loads, pair, &TableLoad::pair);
    if (load == loads.end()) {
      const TableLoad first{.pair = pair, .state = TableLoad::State::kJoined, .may_empty = true};
      load = loads.insert(load, RecordOf(pair, stored).value_or(first));
    }
    load->lacks_foreign_keys = true;
  }
}

}  // namespace

TableLoads ReadLoads(const Group& replicat, Target& target) {
  TableLoads loads;
  const Group stored = AsStoredNow(replicat);
  if (stored.checkpoint_table) {
    for (const TableLoad& load : target.ReadLoads(CheckpointKeyOf(stored))) {
      loads[load.pair] = load;
    }
  }
  return loads;
}

bool IsAmidSchemaChange(const Group& replicat, Target& target) {
  const Group stored = AsStoredNow(replicat);
  if (!stored.checkpoint_table) {
    return false;
  }
  const Csn noted = LastUnbookedChange(stored.name);
  return noted != 0 &&
         noted > target.LoadCheckpoint(CheckpointKeyOf(stored)).value_or(Checkpoint()).csn;
}

std::vector<TableLoad> VanishedLoads(TableLoads loads, std::span<const TableFlow> flows) {
  for (const TableFlow& flow : flows) {
    loads.erase(flow.Pair());
  }
  std::vector<TableLoad> vanished;
  for (const auto& [pair, load] : loads) {
    if (load.IsAwaited()) {
      vanished.push_back(load);
    }
  }
  return vanished;
}

Handover::Handover(const Feed& feed, Log& log)
    : feed_(feed),
      log_(log),
      lock_(WaitForLock(LoadLockPath(feed.replicat.group.name), "another load or repair", log)) {
  RequireNotCutOver(feed.replicat.group);
  Reconnect();
}

void Handover::Reconnect() {
  target_ = OpenTarget(feed_.Target());
  RequireSeatIsHere(feed_.replicat.group, *target_);
  key_ = RequireCheckpoint(feed_.replicat.group, *target_, log_);
  loads_ = ReadLoads(feed_.replicat.group, *target_);
}

TableLoads Handover::Loads() const {
  const std::scoped_lock lock(mutex_);
  return loads_;
}

TableLoad Handover::LoadOf(const TablePair& pair) const {
  const std::scoped_lock lock(mutex_);
  return loads_.at(pair);
}

void Handover::Hold(std::vector<TableLoad> loads) {
  if (loads.empty()) {
    return;
  }
  const Pause pause(key_.group_name, Pause::Then::kReload, log_);
  const TableLoads earlier = std::exchange(loads_, ReadLoads(feed_.replicat.group, *target_));
  const Checkpoint replicat = ReplicatCheckpoint();
  for (TableLoad& load : loads) {
    if (RecordOf(load.pair, earlier) != RecordOf(load.pair, loads_)) {
      throw TableAltered(load.pair.source);
    }
    load.state = TableLoad::State::kLoading;
    load.held_at = replicat.position;
    // Once the Replicat is past its making, it is a table like any other.
    if (!load.lacks_indexes && load.read_until <= replicat.csn) {
      load.shaped_at = 0;
    }
  }
  SaveAndShow(loads);
}

void Handover::Loaded(const TablePair& pair, Csn snapshot, Target& writer) {
  TableLoad load = LoadOf(pair);
  load.state = TableLoad::State::kLoaded;
  load.csn = snapshot;
  load.copied_at = snapshot;
  Save({&load, 1}, writer);
}

void Handover::Join(CaptureSetup& source) {
  std::vector<TablePair> pairs;
  std::vector<TableName> targets;
  for (const TableLoad& load : ReadyToJoin()) {
    targets.push_back(load.pair.target);
    pairs.push_back(load.pair);
  }
  if (targets.empty()) {
    return;
  }
  std::unique_ptr<TableMaker> maker = LoadMark(feed_, source.Facts().site).OpenMaker(pairs, log_);
  maker->RestoreWaivedChecks(targets);
  const std::vector<TablePair> children =
      UncheckedChildren(ReadyToJoin(), *maker, feed_, source, *target_);
  maker.reset();
  const Csn read_until = source.CurrentCsn(SourceReference(feed_));
  for (int stretch = 0; stretch < kMostStretches; ++stretch) {
    const Deadline is_long(kShortStretch);
    CatchUp(ReplicatCheckpoint());
    if (!is_long.Passed()) {
      break;
    }
  }
  const Pause pause(key_.group_name, Pause::Then::kReload, log_);
  CatchUp(ReplicatCheckpoint());
  std::vector<TableLoad> loads = ReadyToJoin();
  for (TableLoad& load : loads) {
    load.state = TableLoad::State::kJoined;
    load.is_for_ddl = false;
    load.read_until = std::max(read_until, load.csn);
  }
  AskForForeignKeys(children, ReadLoads(feed_.replicat.group, *target_), loads);
  SaveAndShow(loads);
}

void Handover::NoteForeignKeys(std::span<const TablePair> pairs) {
  const TableLoads stored = ReadLoads(feed_.replicat.group, *target_);
  std::vector<TableLoad> loads;
  for (const TablePair& pair : pairs) {
    if (std::optional<TableLoad> load = RecordOf(pair, stored)) {
      load->lacks_foreign_keys = false;
      loads.push_back(*load);
    }
  }
  SaveAndShow(loads);
}

void Handover::GiveUpVanished() {
  if (std::ranges::none_of(std::views::values(loads_), &TableLoad::IsAwaited)) {
    return;
  }
  std::vector<TableLoad> vanished =
      VanishedLoads(loads_, ListFlows(feed_, *OpenCaptureSetup(feed_.source, log_), *target_));
  if (vanished.empty()) {
    return;
  }
  for (TableLoad& load : vanished) {
    load.state = TableLoad::State::kLoading;
    load.held_at = TableLoad::kGivenUp;
    log_.Warning(fmt::format("The load of {} is given up, as {} is gone or no longer mapped to it.",
                             ToString(load.pair.target), ToString(load.pair.source)));
  }
  const Pause pause(key_.group_name, Pause::Then::kReload, log_);
  SaveAndShow(vanished);
}

void Handover::Save(std::span<const TableLoad> loads, Target& writer) {
  writer.CommitLoads(key_, loads);
  const std::scoped_lock lock(mutex_);
  for (const TableLoad& load : loads) {
    loads_[load.pair] = load;
  }
}

Checkpoint Handover::ReplicatCheckpoint() {
  return StartingCheckpoint(*target_, key_, RequireStored(feed_.replicat.group).first_read);
}

std::vector<TableLoad> Handover::ReadyToJoin() const {
  std::vector<TableLoad> ready;
  for (const auto& [pair, load] : loads_) {
    if (load.state == TableLoad::State::kLoaded && !load.lacks_indexes) {
      ready.push_back(load);
    }
  }
  return ready;
}

// Each commit moves the tables' own positions, so a crash repeats nothing.
void Handover::CatchUp(const Checkpoint& replicat) {
  std::vector<TableLoad> loads = ReadyToJoin();
  std::erase_if(loads, [&](const TableLoad& load) { return !IsBehind(load, replicat); });
  if (loads.empty()) {
    return;
  }
  SideApplier::Task task{.cut_offs = {.others = CutOffs::kEverything}};
  for (const TableLoad& load : loads) {
    task.cut_offs.pairs[load.pair] = load.csn;
  }
  task.key = key_;
  task.ledger.start = {.trail_id = replicat.trail_id,
                       .position = std::ranges::min(loads, {}, &TableLoad::held_at).held_at};
  task.ledger.commit = [&](Target& writer, const Checkpoint& next) {
    std::vector<TableLoad> moved = loads;
    for (TableLoad& load : moved) {
      load.csn = std::max(load.csn, next.csn);
      load.held_at = std::max(load.held_at, next.position);
    }
    Save(moved, writer);
  };
  const std::unique_ptr<TrailReader> trail = OpenTrailReader(feed_.replicat.group.trail, LoadKey);
  const TrailPosition goal = trail->DurableEnd();
  WarningLog warnings(log_);
  KnownTables known(feed_.replicat.group, KnownTables::Use::kCatchUp);
  const std::unique_ptr<DriftAdvisor> advisor = MakeAdvisor(feed_);
  std::optional<TablePair> altered;
  // It resumes past the DdlRecords that would explain a change.
  if (!SelectionOf(feed_).ddl) {
    task.loads = loads;
    task.drift = {&known, advisor.get(), [&](const TablePair& pair) { altered = pair; }};
  }
  try {
    SideApplier applier(feed_, *trail, *target_, std::move(task), warnings);
    // What lies beyond may be past a schema change that the table has yet to get.
    if (SelectionOf(feed_).ddl && replicat.changes_applied == 0) {
      applier->StopAfter(replicat.csn);
    }
    while (applier->Advance() && !applier->FinishAt(goal)) {
      ThrowIfStopRequested();
    }
  } catch (const Error&) {
    if (altered) {
      StartAgain(*altered);
    }
    throw;
  }
}

void Handover::StartAgain(const TablePair& pair) {
  TableLoad load = LoadOf(pair);
  load.state = TableLoad::State::kLoading;
  load.is_repair = false;
  load.is_for_ddl = true;
  Save({&load, 1}, *target_);
  throw TableAltered(pair.source);
}

// Under a pause. The Replicat's schema changes may have altered other records.
void Handover::SaveAndShow(std::span<const TableLoad> loads) {
  CommitLoadsWhileSeated(feed_.replicat.group, key_, loads, *target_);
  loads_ = ReadLoads(feed_.replicat.group, *target_);
  WriteHeldTables(key_.group_name, loads_);
}

}  // namespace trailgate
