#include "remote/task_run.h"

#include <fmt/core.h>

#include <utility>

#include "base/stop.h"
#include "home/launch.h"
#include "home/requests.h"
#include "home/status_file.h"
#include "params/load.h"
#include "trail/load_file.h"

namespace trailgate::remote {
namespace {

constexpr std::chrono::seconds kTimeForTaskToEnd{8};
constexpr Milliseconds kTaskPoll{10};

// Whatever it was, sending the load again cannot help.
Error FailureOfTask(const std::string& replicat, const Error& error) {
  return {ErrorCode::kIo, fmt::format("REPLICAT {} failed: {}", replicat, error.Cause()),
          error.Remedy()};
}

bool NamesItsOwnInput(const Group& group) {
  try {
    return !LoadGroupSettings(group.parameter_file, LoadGlobals()).load.input.empty();
  } catch (const Error& error) {
    throw FailureOfTask(group.name, ErrorFromText(error.what()));
  }
}

}  // namespace

TaskRun::TaskRun(std::string replicat) : replicat_(std::move(replicat)) {
  const std::optional<Group> group = FindGroup(CheckedGroupName(replicat_));
  if (!group || group->kind != GroupKind::kReplicat || !group->is_task) {
    throw Error(ErrorCode::kInvalidInput, fmt::format("there is no load task {}", replicat_),
                fmt::format("in that home, run ADD REPLICAT {}, SPECIALRUN", replicat_));
  }
  if (NamesItsOwnInput(*group)) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("REPLICAT {} reads a file of its own", replicat_),
                "remove its EXTFILE or EXTTRAIL line, or send that file with RMTFILE");
  }
  if (IsAlive(ReadStatus(replicat_))) {
    throw Error(ErrorCode::kInvalidInput, fmt::format("REPLICAT {} is already running", replicat_),
                "wait for it to end, or give each load a Replicat of its own");
  }
}

TaskRun::~TaskRun() {
  try {
    End();
  } catch (const std::exception&) {
    // Manager is stopping, or the Replicat is stuck. That removes the spool itself when it ends.
    return;
  }
}

void TaskRun::Start() {
  try {
    Launch({replicat_});
  } catch (const Error& error) {
    ThrowIfStopRequested();
    throw FailureOfTask(replicat_, error);
  }
  started_ = true;
}

bool TaskRun::HasApplied() const {
  const Status status = ReadStatus(replicat_);
  if (IsAlive(status)) {
    return false;
  }
  if (IsSpoolApplied(SpoolOfTask(replicat_))) {
    return true;
  }
  if (status.state == RunState::kAbended) {
    throw FailureOfTask(replicat_, ErrorFromText(status.detail));
  }
  throw FailureOfTask(replicat_, {ErrorCode::kIo, "it ended before it had applied the load",
                                  "see its report, and start this Extract again"});
}

void TaskRun::End() const {
  const std::string spool = SpoolOfTask(replicat_);
  // One that is still waiting finds by itself that the spool has lost its writer, and says so.
  if (started_ && IsAlive(ReadStatus(replicat_)) &&
      ExamineLoadFile(spool) == LoadFileState::kWhole) {
    std::ignore = trailgate::Ask(replicat_, kStopRequest, kTimeForTaskToEnd);
  }
  for (const Deadline limit(kTimeForTaskToEnd); IsAlive(ReadStatus(replicat_));) {
    if (limit.Passed()) {
      return;
    }
    Sleep(kTaskPoll);
  }
  RemoveSpool(spool);
}

}  // namespace trailgate::remote
