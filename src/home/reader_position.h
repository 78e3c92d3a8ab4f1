#pragma once

#include <optional>

#include "base/file.h"
#include "home/group.h"
#include "model/position.h"

// What keeps Manager from purging the files that a Replicat or a pump needs.
namespace trailgate {

// No file is purged while one exists. A command that adds or moves a reader takes it before it
// looks at the trail, and keeps it until the reader's position is recorded.
class PurgeHold {
 public:
  // Waits for a purge that is under way.
  PurgeHold();

 private:
  File file_;
};

// The lock under which to purge; empty while any command holds purging back.
[[nodiscard]] std::optional<File> TryLockForPurge();

// For ALTER, which holds the group's lock and a PurgeHold: it will next read from `position`.
void RecordReaderPosition(const Group& reader, const TrailPosition& position);

// The earliest place in its trail that the reader may still need.
[[nodiscard]] TrailPosition NeededFrom(const Group& reader);

}  // namespace trailgate
