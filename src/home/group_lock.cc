#include "home/group_lock.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

#include "base/error.h"
#include "base/text.h"
#include "home/layout.h"

namespace trailgate {
namespace {

std::string DescribeHolder(const File& lock) {
  std::string text(16, '\0');
  text.resize(lock.ReadAt(0, text));
  const auto pid = std::strtol(text.c_str(), nullptr, 10);
  return pid > 0 ? fmt::format("process {}", pid) : "another process";
}

}  // namespace

// The file is never removed: a process that had just opened it would lock a different one.
GroupLock::GroupLock(std::string_view group_name)
    : file_(WithFolder(GroupPath(kProcessFolder, group_name, ".lock")), O_RDWR | O_CREAT) {
  if (!file_.TryLock()) {
    const std::string state =
        group_name == kManagerName
            ? "Manager is already running"
            : fmt::format("group {} is already running, or being changed,", UpperCase(group_name));
    throw Error(ErrorCode::kInUse, fmt::format("{} in {}", state, DescribeHolder(file_)),
                "stop that process, or wait for it to end");
  }
  file_.WriteAt(0, fmt::format("{:<10}\n", getpid()));
}

}  // namespace trailgate
