#include "admin/cutover/group_removal.h"

#include <fmt/core.h>

#include <algorithm>
#include <list>

#include "admin/earlier_start.h"
#include "admin/request.h"
#include "admin/stop_commands.h"
#include "base/file.h"
#include "connectors/open.h"
#include "copy/seat.h"
#include "home/group_lock.h"
#include "home/requests.h"
#include "model/trail_name.h"
#include "trail/head_file.h"
#include "trail/trail_files.h"

namespace trailgate {
namespace {

void CleanSource(const Stage& extract, Log& log) {
  const DatabaseAddress& address = RequireDatabase(extract.settings);
  const std::unique_ptr<CaptureSetup> source = OpenCaptureSetup(address, log);
  ForgetRegistration(extract.group.name);
  source->Unregister(RegistrationName(extract.group.name));
  const std::vector<std::string> left = source->RemoveAll();
  log.Info(left.empty() ? fmt::format("Nothing of Trailgate's is left in {}.", Describe(address))
                        : fmt::format("{} no longer keeps its log for {}.", Describe(address),
                                      extract.group.name));
  for (const std::string& sentence : left) {
    log.Info(sentence);
  }
}

// A target that has gone for good must not keep the source from being cleaned.
void CleanTarget(const Stage& replicat, Log& log) {
  const Group group = FindGroup(replicat.group.name).value_or(replicat.group);
  if (!group.checkpoint_table) {
    return;
  }
  try {
    const std::unique_ptr<Target> target = OpenTarget(replicat.settings.database);
    ReleaseCheckpoint(group, *target, log);
    // One that the user has named is theirs.
    const std::optional<CheckpointTable> usual = target->FindCheckpointTable(std::nullopt);
    if (!group.requested_checkpoint_table && usual && usual->groups.empty()) {
      target->DropCheckpointTable({{usual->name.schema, true}, {usual->name.name, true}});
    }
  } catch (const Error& error) {
    if (error.Code() == ErrorCode::kStopped) {
      throw;
    }
    WarnOf(error, fmt::format("the checkpoint of {} may stay in the target", group.name), log);
  }
}

void RemoveTrailsOf(const Group& writer, Log& log) {
  for (const Group::Trail& trail : writer.trails) {
    if (trail.remote) {
      log.Info(fmt::format("Trail {} stays, because it is in another home.", trail.path.native()));
      continue;
    }
    if (IsKafkaTrail(trail.path)) {
      log.Info(fmt::format("Trail {} stays, because it is in Kafka.", trail.path.native()));
      continue;
    }
    // A head without its files would tell the next writer of this path that they have been lost.
    RemoveFile(trail::HeadPath(trail.path));
    for (const TrailFileInfo& file : ListTrailFiles(trail.path)) {
      RemoveFile(file.path);
    }
  }
}

// A topic may have readers in any home.
bool HasOneReader(const Group& writer) {
  return writer.trails.size() == 1 && !IsKafkaTrail(writer.trails.front().path) &&
         ReadersOf(writer).size() == 1;
}

}  // namespace

std::vector<Group> ReadersOf(const Group& writer) {
  std::vector<Group> readers = ListGroups();
  std::erase_if(readers, [&](const Group& group) {
    return std::ranges::none_of(writer.trails, [&](const Group::Trail& trail) {
      return !trail.remote && !group.trail.empty() && SameTrail(trail.path, group.trail);
    });
  });
  return readers;
}

std::vector<Stage> OwnStages(const std::vector<Stage>& upstream, const Stage& replicat) {
  auto first = upstream.end();
  while (first != upstream.begin() && HasOneReader(std::prev(first)->group)) {
    --first;
  }
  std::vector<Stage> stages(first, upstream.end());
  stages.push_back(replicat);
  return stages;
}

void RemoveStages(std::span<const Stage> stages, Log& log) {
  std::list<GroupLock> locks;
  for (const Stage& stage : stages) {
    StopProcess(stage.group.name, kForceStopRequest);
    locks.emplace_back(stage.group.name);
  }
  for (const Stage& stage : stages) {
    const Group& group = stage.group;
    if (group.kind == GroupKind::kReplicat) {
      CleanTarget(stage, log);
    } else if (!IsPump(group)) {
      CleanSource(stage, log);
    }
    RemoveTrailsOf(group, log);
    RemoveGroup(group);
    log.Info(fmt::format("Deleted {} {}.", ToString(group.kind), group.name));
  }
}

}  // namespace trailgate
