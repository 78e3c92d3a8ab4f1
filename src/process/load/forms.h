#pragma once

#include <filesystem>
#include <optional>

#include "db/target.h"
#include "process/running_group.h"

// GoldenGate's forms of an initial load: tasks, and Replicats that end by themselves.
namespace trailgate {

// For a file with SOURCEISTABLE or SPECIALRUN: names the group that runs it. If none has been
// added, this adds a task, so that the run has a lock, a report and a checkpoint like any other.
[[nodiscard]] std::string AddTaskOfFile(const std::filesystem::path& file,
                                        const GroupSettings& settings);

// Refuses parameters that do not fit the way that the group was added. Settles what a task reads,
// and whether the run ends by itself.
void SettleLoadForm(RunningGroup& running);

// An Extract that was added with SOURCEISTABLE.
void RunLoadExtract(RunningGroup& running, Monitor& monitor, Log& log);

// A Replicat that was added with SPECIALRUN.
void RunLoadReplicat(RunningGroup& running, Monitor& monitor, Log& log);

// Moves a task's checkpoint to the start of a file that is new, or whose tables have been emptied.
// Call it after the SQLEXEC statements for the start, which may empty them.
void RewindTaskIfDue(const RunningGroup& running, Target& target, Log& log);

// Throws kGap if `reader` is to go on from a load of this home, and the capture that feeds its
// trail began after that load. `through` is the last CSN that it will pass over.
void RequireCaptureSinceLoad(const Group& reader, Csn through);

}  // namespace trailgate
