#include "home/lock_wait.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "base/stop.h"
#include "home/layout.h"

namespace trailgate {

File WaitForLock(const std::filesystem::path& path, std::string_view holder, Log& log) {
  File lock(WithFolder(path), O_RDWR | O_CREAT);
  if (!lock.TryLock()) {
    log.Info(fmt::format("Waiting for {} to end.", holder));
  }
  while (!lock.TryLock()) {
    Sleep(Milliseconds(50));
  }
  return lock;
}

}  // namespace trailgate
