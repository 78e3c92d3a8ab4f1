#include "home/group_lock.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

#include "base/error.h"
#include "base/text.h"
#include "home/layout.h"
#include "home/status_file.h"

namespace trailgate {
namespace {

pid_t HolderOf(const File& lock) {
  std::string text(16, '\0');
  text.resize(lock.ReadAt(0, text));
  return static_cast<pid_t>(std::strtol(text.c_str(), nullptr, 10));
}

Error InUse(std::string_view group_name, pid_t holder) {
  const std::string state =
      group_name == kManagerName
          ? "Manager is already running"
          : fmt::format("group {} is already running, or being changed,", UpperCase(group_name));
  return {ErrorCode::kInUse,
          fmt::format("{} in {}", state,
                      holder > 0 ? fmt::format("process {}", holder) : "another process"),
          "stop that process, or wait for it to end"};
}

}  // namespace

// The file is never removed: a process that had just opened it would lock a different one.
GroupLock::GroupLock(std::string_view group_name)
    : file_(WithFolder(GroupPath(kProcessFolder, group_name, ".lock")), O_RDWR | O_CREAT) {
  if (!file_.TryLock()) {
    throw InUse(group_name, HolderOf(file_));
  }
  // Operators empty dirpcs out of habit, which leaves a running group with a lock that nobody sees.
  if (const Status status = ReadStatus(group_name); IsAlive(status)) {
    throw InUse(group_name, status.pid);
  }
  file_.WriteAt(0, fmt::format("{:<10}\n", getpid()));
}

}  // namespace trailgate
