#pragma once

#include "home/group.h"
#include "model/position.h"

// What keeps Manager from purging the files that a Replicat or a pump needs.
namespace trailgate {

// For ALTER, which has the group's lock and a Hold on purging: it will next read from `position`.
void RecordReaderPosition(const Group& reader, const TrailPosition& position);

// The earliest place in its trail that the reader may still need.
[[nodiscard]] TrailPosition NeededFrom(const Group& reader);

}  // namespace trailgate
