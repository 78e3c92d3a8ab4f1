#include "home/reader_position.h"

#include "home/status_file.h"

namespace trailgate {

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
