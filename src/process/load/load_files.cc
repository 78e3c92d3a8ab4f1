#include "process/load/load_files.h"

#include <fmt/core.h>

#include "base/stop.h"
#include "home/keys.h"
#include "remote/trail_claim.h"
#include "trail/file_trail.h"
#include "trail/load_file.h"

namespace trailgate {
namespace {

constexpr Milliseconds kAppliedPoll{50};

void MakeLocalRoom(const GroupSettings::Trail& line, LoadOutput::Existing existing,
                   const Group& extract) {
  if (const std::optional<Group> writer = FindWriter(line.path); writer && !writer->is_task) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("{} is the trail of EXTRACT {}", line.path, writer->name),
                "give the load a file of its own", line.where);
  }
  try {
    remote::RequireNoSender(line.path);
    MakeRoomForLoad(line.path, existing, extract.name);
  } catch (const Error& error) {
    throw error.At(line.where);
  }
}

}  // namespace

LoadFiles::LoadFiles(const RunningGroup& running) : group_(running.group) {
  const std::vector<GroupSettings::Trail>& lines = running.settings.trails;
  outputs_.reserve(lines.size());
  for (const GroupSettings::Trail& line : lines) {
    outputs_.push_back(Open(line));
  }
}

LoadFiles::Output LoadFiles::Open(const GroupSettings::Trail& line) const {
  const LoadOutput load = line.load.value_or(LoadOutput());
  // A missing key must not cost the load that the file holds.
  if (line.encryption_key) {
    std::ignore = LoadKey(*line.encryption_key);
  }
  Output output{&line};
  std::unique_ptr<RemoteStore> store;
  if (line.remote) {
    store = OpenRemoteStore(*line.remote, {line.path, group_.name, load});
    output.task = load.task.empty() ? nullptr : store.get();
  } else {
    MakeLocalRoom(line, load.existing, group_);
  }
  output.writer = OpenFileTrailWriter({.prefix = line.path,
                                       .writer_id = NewLoadWriterId(group_.name),
                                       .file_bytes = UINT64_MAX,
                                       .keys = LoadKey},
                                      std::move(store));
  output.writer->UseKey(line.encryption_key);
  output.writer->Recover();
  // From here until the commit, readers find the file unfinished.
  output.writer->Append(HeartbeatRecord());
  output.writer->Sync();
  return output;
}

std::vector<TrailOutlet> LoadFiles::Outlets() const {
  std::vector<TrailOutlet> outlets;
  outlets.reserve(outputs_.size());
  for (const Output& output : outputs_) {
    outlets.emplace_back(*output.writer, *output.line, InputOrder(group_), SourcePosition());
  }
  return outlets;
}

void LoadFiles::AwaitTasks(Monitor& monitor, Log& log) const {
  for (const Output& output : outputs_) {
    if (output.task == nullptr) {
      continue;
    }
    const std::string replicat = output.line->load.value_or(LoadOutput()).task;
    monitor.Doing(Activity::kWaiting, fmt::format("REPLICAT {} is applying the rows", replicat));
    while (!output.task->TaskHasApplied()) {
      Sleep(kAppliedPoll);
    }
    log.Info(fmt::format("REPLICAT {} has applied the rows.", replicat));
  }
}

}  // namespace trailgate
