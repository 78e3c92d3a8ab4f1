#include "copy/source_reference.h"

#include <algorithm>

#include "trail/trail_files.h"

namespace trailgate {
namespace {

SourcePosition LatestPositionOf(const Group& extract) {
  SourcePosition latest = extract.begin;
  for (const Group::Trail& trail : extract.trails) {
    const std::optional<TrailExtent> extent =
        trail.remote ? std::nullopt : FindTrailExtent(trail.path);
    if (extent && extent->writer_id == extract.id && extent->source_position.csn > latest.csn) {
      latest = extent->source_position;
    }
  }
  return latest;
}

}  // namespace

std::optional<SourcePosition> SourceReference(const Feed& feed) {
  if (feed.upstream.empty() || IsPump(feed.upstream.front().group)) {
    return std::nullopt;
  }
  return LatestPositionOf(feed.upstream.front().group);
}

Csn HighestCsnWritten(const GroupSettings& extract) {
  Csn highest = 0;
  for (const GroupSettings::Trail& trail : extract.trails) {
    if (const auto extent = trail.remote ? std::nullopt : FindTrailExtent(trail.path)) {
      highest = std::max(highest, extent->source_position.csn);
    }
  }
  return highest;
}

}  // namespace trailgate
