#include "copy/source_reference.h"

#include <algorithm>

#include "home/settings_of_group.h"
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

bool CapturesFrom(const Group& group, const DatabaseAddress& source) try {
  return !group.begin.token.empty() && Describe(LoadSettingsOf(group).database) == Describe(source);
} catch (const Error&) {
  return false;  // a group that cannot start captures nothing
}

}  // namespace

std::optional<SourcePosition> SourceReference(const Feed& feed) {
  if (feed.upstream.empty() || IsPump(feed.upstream.front().group)) {
    return std::nullopt;
  }
  return LatestPositionOf(feed.upstream.front().group);
}

std::optional<SourcePosition> SourceReference(const DatabaseAddress& source) {
  std::optional<SourcePosition> highest;
  for (const Group& group : ListGroups()) {
    if (!CapturesFrom(group, source)) {
      continue;
    }
    if (SourcePosition latest = LatestPositionOf(group); !highest || latest.csn > highest->csn) {
      highest = std::move(latest);
    }
  }
  return highest;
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
