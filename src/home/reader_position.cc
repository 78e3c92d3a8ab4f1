#include "home/reader_position.h"

#include <fcntl.h>
#include <sys/file.h>

#include "base/error.h"
#include "home/layout.h"
#include "home/status_file.h"

namespace trailgate {
namespace {

File OpenPurgeLock() {
  return {WithFolder(std::filesystem::path(kProcessFolder) / "purge-hold.lock"), O_RDWR | O_CREAT};
}

}  // namespace

PurgeHold::PurgeHold() : file_(OpenPurgeLock()) {
  if (flock(file_.Fd(), LOCK_SH) != 0) {
    throw SystemError("lock", file_.Path().native());
  }
}

std::optional<File> TryLockForPurge() {
  File file = OpenPurgeLock();
  return file.TryLock() ? std::optional(std::move(file)) : std::nullopt;
}

void RecordReaderPosition(const Group& reader, const TrailPosition& position) {
  StatusWriter writer(reader);
  Status status = writer.Found();
  status.progress = {.read = position, .needed_from = position};
  status.checkpointed = Now();
  status.first_started = {};
  writer.Write(status);
}

TrailPosition NeededFrom(const Group& reader) {
  const Status status = ReadStatus(reader.name);
  if (status.group_id == reader.id) {
    return status.progress.needed_from;
  }
  return status.state == RunState::kAbended ? TrailPosition() : reader.first_read;
}

}  // namespace trailgate
