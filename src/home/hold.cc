#include "home/hold.h"

#include <fcntl.h>
#include <sys/file.h>

#include "base/error.h"
#include "home/layout.h"

namespace trailgate {
namespace {

File OpenLockOf(Chore chore) {
  const char* const name = chore == Chore::kPurging ? "purge-hold.lock" : "restart-hold.lock";
  return {WithFolder(std::filesystem::path(kProcessFolder) / name), O_RDWR | O_CREAT};
}

}  // namespace

Hold::Hold(Chore chore) : file_(OpenLockOf(chore)) {
  if (flock(file_.Fd(), LOCK_SH) != 0) {
    throw SystemError("lock", file_.Path().native());
  }
}

std::optional<File> TryLockFor(Chore chore) {
  File file = OpenLockOf(chore);
  return file.TryLock() ? std::optional(std::move(file)) : std::nullopt;
}

}  // namespace trailgate
