#include "trail/skim.h"

namespace trailgate::trail {

TrailPosition BoundaryBefore(TrailReader& reader, std::uint32_t first_file,
                             const std::function<bool(const BeginRecord&)>& is_wanted) {
  TrailPosition boundary{.sequence = first_file};
  reader.Seek(boundary);
  for (RecordBatch batch; reader.Read(batch);) {
    for (const Record& record : batch.records) {
      if (const auto* const commit = std::get_if<CommitRecord>(&record)) {
        boundary = commit->trail_end;
      } else if (const auto* const heartbeat = std::get_if<HeartbeatRecord>(&record)) {
        boundary = heartbeat->trail_end;
      } else if (const auto* const begin = std::get_if<BeginRecord>(&record);
                 begin != nullptr && is_wanted(*begin)) {
        return boundary;
      }
    }
  }
  return boundary;
}

std::optional<Timestamp> FirstTime(TrailReader& reader, std::uint32_t sequence) {
  reader.Seek({.sequence = sequence});
  for (RecordBatch batch; reader.Read(batch);) {
    for (const Record& record : batch.records) {
      if (const auto* const begin = std::get_if<BeginRecord>(&record)) {
        return begin->commit_time;
      }
      const auto* const heartbeat = std::get_if<HeartbeatRecord>(&record);
      if (heartbeat != nullptr && heartbeat->time != Timestamp()) {
        return heartbeat->time;
      }
    }
  }
  return std::nullopt;
}

}  // namespace trailgate::trail
