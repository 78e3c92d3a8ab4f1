#include "trail/change_watch.h"

#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

#include "base/error.h"
#include "base/stop.h"

namespace trailgate::trail {
namespace {

constexpr std::uint32_t kEvents = IN_MODIFY | IN_ATTRIB | IN_CREATE | IN_MOVED_TO | IN_MOVE_SELF;

Error CannotWatch(const std::filesystem::path& path) {
  if (errno != EMFILE && errno != ENOSPC) {
    return SystemError("watch", path.native());
  }
  return {ErrorCode::kIo, "cannot watch " + path.native() + ": a limit on inotify was reached",
          "raise fs.inotify.max_user_instances and fs.inotify.max_user_watches with sysctl"};
}

}  // namespace

ChangeWatch::ChangeWatch(std::filesystem::path path)
    : path_(std::move(path)), events_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
  if (events_.Get() < 0) {
    throw CannotWatch(path_);
  }
}

void ChangeWatch::Arm() {
  std::filesystem::path watched;
  // The next folder down may appear between looking and watching, so look again afterwards.
  for (auto nearest = NearestExisting(); nearest != watched; nearest = NearestExisting()) {
    watched = nearest;
    const int watch = inotify_add_watch(events_.Get(), watched.c_str(), kEvents);
    if (watch < 0 && errno != ENOENT) {
      throw CannotWatch(watched);
    }
    if (watch != watch_) {
      inotify_rm_watch(events_.Get(), std::exchange(watch_, watch));
    }
    std::array<char, 4096> discarded;
    while (read(events_.Get(), discarded.data(), discarded.size()) > 0) {
    }
  }
}

void ChangeWatch::Wait(Milliseconds timeout) const {
  WaitUntilReady(events_.Get(), WaitFor::kInput, timeout);
}

std::filesystem::path ChangeWatch::NearestExisting() const {
  std::filesystem::path path = path_;
  while (!path.empty() && !PathExists(path)) {
    path = path.parent_path();
  }
  return path.empty() ? "." : path;
}

}  // namespace trailgate::trail
