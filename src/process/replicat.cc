#include <fmt/core.h>

#include <algorithm>

#include "apply/applier.h"
#include "base/stop.h"
#include "connectors/open.h"
#include "home/credentials.h"
#include "home/keys.h"
#include "params/load.h"
#include "process/dry_run_target.h"
#include "process/goal.h"
#include "process/reconnect.h"
#include "process/running_group.h"
#include "process/source_tables.h"
#include "trail/file_trail.h"

namespace trailgate {
namespace {

constexpr Milliseconds kIdleWait{1000};
constexpr Milliseconds kReplyWait{5};

// The settings of the home's other Replicats that write to the same database.
std::vector<GroupSettings> FindRivals(const GroupSettings& own) {
  std::vector<GroupSettings> rivals;
  const GlobalSettings globals = LoadGlobals();
  for (const Group& group : ListGroups()) {
    if (group.kind != GroupKind::kReplicat || group.name == own.name) {
      continue;
    }
    try {
      GroupSettings settings = WithCredentials(LoadGroupSettings(group.parameter_file, globals));
      if (Describe(settings.database) == Describe(own.database)) {
        rivals.push_back(std::move(settings));
      }
    } catch (const Error&) {
      continue;  // a group that cannot start feeds nothing
    }
  }
  return rivals;
}

void CreateCheckpointOnce(Group& group, Target& target, Log& log) {
  if (group.checkpoint_table) {
    return;
  }
  const CheckpointKey key{target.CreateCheckpointTable(group.requested_checkpoint_table),
                          group.name, group.id};
  target.CreateCheckpoint(key);
  group.checkpoint_table = key.table;
  SaveGroup(group);
  log.Info(fmt::format("The checkpoint is kept in {}.", ToString(key.table)));
}

void Follow(Applier& applier, TrailReader& trail, std::optional<Goal>& goal) {
  while (true) {
    ThrowIfStopRequested();
    const std::optional<TrailPosition> end = goal ? goal->Position(trail) : std::nullopt;
    const bool busy = applier.Advance();
    if (end && (!busy || applier.FinishAt(*end))) {
      return;
    }
    if (!busy) {
      trail.WaitForMore(goal ? kReplyWait : kIdleWait);
    }
  }
}

}  // namespace

void RunReplicat(RunningGroup& running, Monitor& monitor, Log& log) {
  const std::vector<GroupSettings> rivals = FindRivals(running.settings);
  const std::unique_ptr<TrailReader> trail = OpenFileTrailReader(running.group.trail, LoadKey);
  std::optional<Goal> goal;
  const bool dry_run = running.options.dry_run;
  if (running.options.until_caught_up || dry_run) {
    goal.emplace(dry_run ? std::nullopt : FindWriter(running.group.trail), log);
  }
  if (dry_run) {
    running.settings.fold = false;
    running.settings.group_operations = 1;
    running.settings.apply_delay = {};
  }
  // Lets a MAP that needs more than the source logs be refused now, and not at the first update.
  const Definitions source_tables = std::ranges::all_of(running.settings.rules, IsPlain)
                                        ? Definitions()
                                        : ForeseeTables(running.group.trail);
  if (trail->TrailId().empty()) {
    log.Info(fmt::format("Trail {} has no files yet.", running.group.trail.native()));
  }
  KeepConnected(log, monitor, [&](const std::function<void()>& connected) {
    std::unique_ptr<Target> target = OpenTarget(running.settings.database);
    connected();
    const Group& group = running.group;
    if (dry_run) {
      target = MakeDryRunTarget(std::move(target), group.checkpoint_table.has_value());
    } else {
      CreateCheckpointOnce(running.group, *target, log);
    }
    const Applier::Setup setup{
        .settings = &running.settings,
        .rivals = rivals,
        .key = {group.checkpoint_table.value_or(TableName()), group.name, group.id}};
    Applier applier(*trail, *target, setup, log);
    for (const auto& table : source_tables) {
      applier.CheckAhead(*table);
    }
    monitor.Started();
    Follow(applier, *trail, goal);
  });
}

}  // namespace trailgate
