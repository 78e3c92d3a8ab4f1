#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/stop.h"
#include "connectors/open.h"
#include "home/keys.h"
#include "process/load/forms.h"
#include "process/load/target_census.h"
#include "process/reconnect.h"
#include "trail/file_trail.h"
#include "trail/load_file.h"

namespace trailgate {
namespace {

constexpr Milliseconds kSpoolPoll{50};

void AwaitSpool(const Group& group, Monitor& monitor) {
  if (!HasWriter(group.trail) && ExamineLoadFile(group.trail) == LoadFileState::kMissing) {
    throw Error(ErrorCode::kNotFound,
                fmt::format("{} has no EXTFILE, and no Extract is sending it a load", group.name),
                "start the Extract whose RMTTASK names it, or name a load file with EXTFILE");
  }
  monitor.Started();
  monitor.Doing(Activity::kWaiting, "its Extract is sending the rows");
  while (HasWriter(group.trail)) {
    if (ExamineLoadFile(group.trail) == LoadFileState::kWhole) {
      return;
    }
    Sleep(kSpoolPoll);
  }
  throw Error(ErrorCode::kGap, "its Extract ended, or was cut off, before the load was applied",
              "see that Extract's report; nothing was applied, so it can be started again");
}

bool HasLoadAfter(TrailReader& file, const TrailPosition& position) {
  const auto begins = [](const Record& record) {
    return std::holds_alternative<BeginRecord>(record);
  };
  file.Seek(position);
  for (RecordBatch batch; file.Read(batch);) {
    if (std::ranges::any_of(batch.records, begins)) {
      return true;
    }
  }
  return false;
}

// A file that is run again is meant for tables that have been emptied, or else needs no work.
bool IsWantedAgain(const RunningGroup& running, Log& log) {
  TargetCensus census(running.settings, log);
  std::set<TableName> full;
  std::set<TableName> empty;
  bool has_parts = false;
  const auto note = [&](const TableSchema& source) {
    for (const Route& route : census.RoutesOf(source)) {
      (census.HasRows(route.target) ? full : empty).insert(route.target);
      has_parts = has_parts || LoadsAPart(route, source);
    }
    return true;
  };
  const std::unique_ptr<TrailReader> file = OpenFileTrailReader(running.group.trail, LoadKey, note);
  for (RecordBatch batch; file->Read(batch);) {
    ThrowIfStopRequested();
  }
  if (full.empty()) {
    return true;
  }
  const std::string applied = fmt::format("{} has applied the load in {} already",
                                          running.group.name, running.group.trail.native());
  // Other parts may have filled a table that was emptied.
  if (has_parts || !empty.empty()) {
    throw Error(ErrorCode::kInvalidInput,
                empty.empty()
                    ? applied
                    : fmt::format("{}, though {} is empty", applied, ToString(*empty.begin())),
                fmt::format("to apply it again, empty all of its tables, or run DELETE REPLICAT {}",
                            running.group.name));
  }
  log.Info(applied + ", so nothing is left to do.");
  return false;
}

// A task's checkpoint is for one file. Its time stays, and tells that the task has run before.
void RewindIfDue(const RunningGroup& running, Target& target, const CheckpointKey& key, Log& log) {
  const std::filesystem::path& file = running.group.trail;
  const std::optional<Checkpoint> old = target.LoadCheckpoint(key);
  if (!old || old->trail_id.empty() || ExamineLoadFile(file) != LoadFileState::kWhole) {
    return;
  }
  const std::unique_ptr<TrailReader> reader = OpenFileTrailReader(file, LoadKey);
  if (old->trail_id != reader->TrailId() ||
      (!HasLoadAfter(*reader, old->position) && IsWantedAgain(running, log))) {
    const bool is_partly_applied = old->changes_applied > 0 && old->commit_time == Timestamp();
    target.Commit(key, *old, {.commit_time = is_partly_applied ? Now() : old->commit_time});
  }
}

void ApplyLoad(RunningGroup& running, Monitor& monitor, Log& log) {
  const Group& group = running.group;
  if (group.checkpoint_table) {
    const CheckpointKey key{*group.checkpoint_table, group.name, group.id};
    KeepConnected(log, monitor, [&](const std::function<void()>& /*connected*/) {
      RewindIfDue(running, *OpenTarget(running.settings.database), key, log);
      return true;
    });
  }
  RunReplicat(running, monitor, log);
}

}  // namespace

void RunLoadReplicat(RunningGroup& running, Monitor& monitor, Log& log) {
  // For INFO and for purging, which must know what it reads.
  SaveGroup(running.group);
  if (!running.settings.load.input.empty()) {
    ApplyLoad(running, monitor, log);
    return;
  }
  const std::filesystem::path& spool = running.group.trail;
  try {
    AwaitSpool(running.group, monitor);
    ApplyLoad(running, monitor, log);
    MarkSpoolApplied(spool);
  } catch (const Error&) {
    RemoveSpool(spool);
    throw;
  }
  RemoveSpool(spool);
}

}  // namespace trailgate
