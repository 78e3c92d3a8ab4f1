#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/stop.h"
#include "copy/checkpoint_key.h"
#include "home/keys.h"
#include "process/load/forms.h"
#include "process/load/target_census.h"
#include "trail/file_trail.h"
#include "trail/load_file.h"
#include "trail/skim.h"

namespace trailgate {
namespace {

// What the loads in a file, from some position on, are meant for.
struct LoadedTargets {
  bool has_load = false;
  bool has_parts = false;
  std::set<TableName> full;
  std::set<TableName> empty;
};

LoadedTargets TargetsAfter(const TrailPosition& position, const Group& task, TargetCensus& census) {
  LoadedTargets targets;
  const std::unique_ptr<TrailReader> file =
      OpenFileTrailReader(task.trail, LoadKey, trail::LeaveAllEncoded);
  file->Seek(position);
  std::set<const TableSchema*> sources;
  for (RecordBatch batch; file->Read(batch);) {
    ThrowIfStopRequested();
    for (const Record& record : batch.records) {
      targets.has_load = targets.has_load || std::holds_alternative<BeginRecord>(record);
      if (const auto* const row = std::get_if<RowRecord>(&record)) {
        sources.insert(row->schema);
      }
    }
  }
  for (const TableSchema* const source : sources) {
    for (const Route& route : census.RoutesOf(*source)) {
      (census.HasRows(route.target) ? targets.full : targets.empty).insert(route.target);
      targets.has_parts = targets.has_parts || LoadsAPart(route, *source);
    }
  }
  return targets;
}

// A file that is run again is meant for tables that have been emptied, or else needs no more work
// than the loads that have been added to it.
bool IsWantedAgain(const RunningGroup& running, const TrailPosition& applied_until, Log& log) {
  const Group& task = running.group;
  TargetCensus census(running.settings, log);
  const LoadedTargets all = TargetsAfter({}, task, census);
  const LoadedTargets added = TargetsAfter(applied_until, task, census);
  const auto left_empty = std::ranges::find_if(
      all.empty, [&](const TableName& table) { return !added.empty.contains(table); });
  if (added.has_load && left_empty == all.empty.end()) {
    return false;
  }
  if (all.full.empty()) {
    return true;
  }
  const std::string applied =
      fmt::format("{} has applied the load in {} already", task.name, task.trail.native());
  // Other parts may have filled a table that was emptied.
  if (all.has_parts || left_empty != all.empty.end()) {
    throw Error(ErrorCode::kInvalidInput,
                left_empty == all.empty.end()
                    ? applied
                    : fmt::format("{}, though {} is empty", applied, ToString(*left_empty)),
                fmt::format("to apply it again, empty all of its tables, or run DELETE REPLICAT {}",
                            task.name));
  }
  log.Info(applied + ", so nothing is left to do.");
  return false;
}

}  // namespace

// The checkpoint's time stays, and tells that the task has run before.
void RewindTaskIfDue(const RunningGroup& running, Target& target, Log& log) {
  const std::filesystem::path& file = running.group.trail;
  const CheckpointKey key = CheckpointKeyOf(running.group);
  const std::optional<Checkpoint> old = target.LoadCheckpoint(key);
  if (!old || old->trail_id.empty() || ExamineLoadFile(file) != LoadFileState::kWhole) {
    return;
  }
  if (old->trail_id != OpenFileTrailReader(file, LoadKey)->TrailId() ||
      IsWantedAgain(running, old->position, log)) {
    target.Commit(key, *old, {.commit_time = old->commit_time});
  }
}

}  // namespace trailgate
