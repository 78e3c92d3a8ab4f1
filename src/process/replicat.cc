#include <fmt/core.h>

#include "apply/applier.h"
#include "base/stop.h"
#include "connectors/open.h"
#include "params/load.h"
#include "process/reconnect.h"
#include "process/running_group.h"
#include "trail/file_trail.h"

namespace trailgate {
namespace {

constexpr Milliseconds kIdleWait{1000};
constexpr Milliseconds kReplyWait{5};

// Where --until-caught-up may end. A running Extract is first asked to catch up itself, so that the
// goal takes in all that the source had committed.
class Goal {
 public:
  Goal(const Group& replicat, const std::vector<Group>& groups, Log& log) {
    for (const Group& group : groups) {
      if (group.kind == GroupKind::kExtract && !group.trail.empty() &&
          SameTrail(group.trail, replicat.trail)) {
        call_ = ControlCall::Send(group.name, kCatchUpRequest);
        if (call_) {
          log.Info(fmt::format("Waiting for EXTRACT {} to catch up first.", group.name));
        }
      }
    }
  }

  // Empty until it is known.
  std::optional<TrailPosition> Position(TrailReader& trail) {
    if (!position_ && (!call_ || call_->PollReply())) {
      position_ = trail.DurableEnd();
    }
    return position_;
  }

 private:
  std::optional<ControlCall> call_;
  std::optional<TrailPosition> position_;
};

// The settings of the home's other Replicats that write to the same database.
std::vector<GroupSettings> FindRivals(const GroupSettings& own, const std::vector<Group>& groups) {
  std::vector<GroupSettings> rivals;
  const GlobalSettings globals = LoadGlobals();
  for (const Group& group : groups) {
    if (group.kind != GroupKind::kReplicat || group.name == own.name) {
      continue;
    }
    try {
      GroupSettings settings = LoadGroupSettings(group.parameter_file, globals);
      if (Describe(settings.database) == Describe(own.database)) {
        rivals.push_back(std::move(settings));
      }
    } catch (const Error&) {
      continue;  // a group that cannot start feeds nothing
    }
  }
  return rivals;
}

CheckpointKey PrepareCheckpoint(Group& group, Target& target, Log& log) {
  if (group.checkpoint_table) {
    return {*group.checkpoint_table, group.name, group.id};
  }
  CheckpointKey key{target.CreateCheckpointTable(group.requested_checkpoint_table), group.name,
                    group.id};
  target.CreateCheckpoint(key);
  group.checkpoint_table = key.table;
  SaveGroup(group);
  log.Info(fmt::format("The checkpoint is kept in {}.", ToString(key.table)));
  return key;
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

void RunReplicat(RunningGroup& running, Log& log) {
  const std::vector<Group> groups = ListGroups();
  const std::vector<GroupSettings> rivals = FindRivals(running.settings, groups);
  const std::unique_ptr<TrailReader> trail = OpenFileTrailReader(running.group.trail);
  std::optional<Goal> goal;
  if (running.options.until_caught_up) {
    goal.emplace(running.group, groups, log);
  }
  if (trail->TrailId().empty()) {
    log.Info(fmt::format("Trail {} has no files yet.", running.group.trail.native()));
  }
  KeepConnected(log, [&](const std::function<void()>& connected) {
    const std::unique_ptr<Target> target = OpenTarget(running.settings.database);
    connected();
    const Applier::Setup setup{.settings = &running.settings,
                               .rivals = rivals,
                               .key = PrepareCheckpoint(running.group, *target, log)};
    Applier applier(*trail, *target, setup, log);
    Follow(applier, *trail, goal);
  });
}

}  // namespace trailgate
