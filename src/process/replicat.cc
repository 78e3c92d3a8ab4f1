#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "apply/applier.h"
#include "base/stop.h"
#include "connectors/open.h"
#include "home/credentials.h"
#include "home/keys.h"
#include "mapping/discards.h"
#include "params/load.h"
#include "process/collision_requests.h"
#include "process/dry_run_target.h"
#include "process/goal.h"
#include "process/reconnect.h"
#include "process/running_group.h"
#include "process/source_tables.h"
#include "process/standalone_sql.h"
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

// A dry run shows each change by itself, and leaves no trace.
void MakeHarmless(GroupSettings& settings) {
  settings.fold = false;
  settings.group_operations = 1;
  settings.apply_delay = {};
  settings.discards.enabled = false;
  std::erase_if(settings.statements, [](const StandaloneSql& sql) { return sql.on_exit; });
  for (TableRule& rule : settings.rules) {
    if (rule.events) {
      rule.events->shells.clear();
      rule.events->trace.reset();
    }
  }
}

class Replicat {
 public:
  Replicat(RunningGroup& running, StandaloneStatements& statements, Monitor& monitor, Log& log)
      : running_(running),
        statements_(statements),
        monitor_(monitor),
        log_(log),
        rivals_(FindRivals(running.settings)),
        trail_(OpenFileTrailReader(running.group.trail, LoadKey)),
        memory_(monitor, log) {
    const RunOptions& options = running.options;
    if (options.until_caught_up || options.dry_run) {
      goal_.emplace(options.dry_run ? std::nullopt : FindWriter(running.group.trail), log);
    }
    memory_.skip_next = options.skip_transaction;
    // Lets a MAP that needs more than the source logs be refused now, and not at the first update.
    if (!std::ranges::all_of(running.settings.rules, IsPlain)) {
      source_tables_ = ForeseeTables(running.group.trail);
    }
    if (trail_->TrailId().empty()) {
      log.Info(fmt::format("Trail {} has no files yet.", running.group.trail.native()));
    }
  }

  void RunSession(const std::function<void()>& connected) {
    std::unique_ptr<Target> target = OpenTarget(running_.settings.database);
    connected();
    const Group& group = running_.group;
    if (running_.options.dry_run) {
      target = MakeDryRunTarget(std::move(target), group.checkpoint_table.has_value());
    } else {
      CreateCheckpointOnce(running_.group, *target, log_);
    }
    if (!statements_.Empty()) {
      statements_.Connected(target->Session());
    }
    CsnSkip skip(running_.group, !running_.options.dry_run);
    const Applier::Setup setup{
        .settings = &running_.settings,
        .rivals = rivals_,
        .key = {group.checkpoint_table.value_or(TableName()), group.name, group.id},
        .monitor = &monitor_,
        .memory = &memory_,
        .first_read = group.first_read,
        .skip = &skip};
    Applier applier(*trail_, *target, setup, log_);
    for (const auto& table : source_tables_) {
      applier.CheckAhead(*table);
    }
    monitor_.Started();
    Follow(applier);
  }

 private:
  void Follow(Applier& applier) {
    while (true) {
      ThrowIfStopRequested();
      const std::optional<TrailPosition> end = goal_ ? goal_->Position(*trail_) : std::nullopt;
      const bool busy = applier.Advance();
      if (end && (!busy || applier.FinishAt(*end))) {
        return;
      }
      std::ranges::move(monitor_.TakeRequests(), std::back_inserter(requests_));
      if ((!requests_.empty() || statements_.AnyIsDue()) && applier.FinishAt({})) {
        WorkBetweenTransactions(applier);
      }
      if (!busy) {
        trail_->WaitForMore(goal_ ? kReplyWait : kIdleWait);
      }
    }
  }

  void WorkBetweenTransactions(Applier& applier) {
    for (const ControlRequest& request : std::exchange(requests_, {})) {
      request.Reply(
          AnswerCollisionRequest(request.Text(), applier, running_.settings, memory_, log_));
    }
    statements_.RunDue(applier.Session());
  }

  RunningGroup& running_;
  StandaloneStatements& statements_;
  Monitor& monitor_;
  Log& log_;
  std::vector<GroupSettings> rivals_;
  std::unique_ptr<TrailReader> trail_;
  Definitions source_tables_;
  std::optional<Goal> goal_;
  ApplyMemory memory_;
  std::vector<ControlRequest> requests_;
};

}  // namespace

void RunReplicat(RunningGroup& running, Monitor& monitor, Log& log) {
  if (running.options.dry_run) {
    MakeHarmless(running.settings);
  }
  StartDiscardFile(running.settings);
  StandaloneStatements statements(running.settings, log);
  Replicat replicat(running, statements, monitor, log);
  const auto session = [&](const std::function<void()>& connected) {
    replicat.RunSession(connected);
  };
  statements.RunAround([&] { KeepConnected(log, monitor, session); });
}

}  // namespace trailgate
