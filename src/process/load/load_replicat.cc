#include <fmt/core.h>

#include "base/stop.h"
#include "process/load/forms.h"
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

}  // namespace

void RunLoadReplicat(RunningGroup& running, Monitor& monitor, Log& log) {
  // For INFO and for purging, which must know what it reads.
  SaveGroup(running.group);
  if (!running.settings.load.input.empty()) {
    RunReplicat(running, monitor, log);
    return;
  }
  const std::filesystem::path& spool = running.group.trail;
  try {
    AwaitSpool(running.group, monitor);
    RunReplicat(running, monitor, log);
    MarkSpoolApplied(spool);
  } catch (const Error&) {
    RemoveSpool(spool);
    throw;
  }
  RemoveSpool(spool);
}

}  // namespace trailgate
