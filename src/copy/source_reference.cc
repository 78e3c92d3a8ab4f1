#include "copy/source_reference.h"

#include <fmt/core.h>

#include <algorithm>

#include "connectors/open.h"
#include "connectors/trails.h"
#include "home/settings_of_group.h"
#include "trail/pump_token.h"

namespace trailgate {
namespace {

SourcePosition LatestPositionOf(const Group& extract) {
  SourcePosition latest = extract.begin;
  for (const Group::Trail& trail : extract.trails) {
    const std::optional<TrailExtent> extent =
        trail.remote ? std::nullopt : ExtentOfTrail(trail.path);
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

// Where an Extract in another home stood, at the end of what has arrived from it.
std::optional<SourcePosition> PositionDelivered(const std::filesystem::path& trail) {
  const std::optional<TrailExtent> extent = ExtentOfTrail(trail);
  if (!extent) {
    return std::nullopt;
  }
  const std::string_view token = OriginOfToken(extent->source_position.token);
  return token.empty()
             ? std::nullopt
             : std::optional(SourcePosition{extent->source_position.csn, std::string(token)});
}

const Group& FirstGroupOf(const Feed& feed) {
  return feed.upstream.empty() ? feed.replicat.group : feed.upstream.front().group;
}

}  // namespace

std::optional<SourcePosition> SourceReference(const Feed& feed) {
  const Group& first = FirstGroupOf(feed);
  return StartsAtDatabase(feed.upstream) ? LatestPositionOf(first) : PositionDelivered(first.trail);
}

std::unique_ptr<Snapshot> OpenFeedSnapshot(const Feed& feed, SnapshotOptions options, Log& log) {
  options.reference = SourceReference(feed);
  std::unique_ptr<Snapshot> snapshot = OpenSnapshot(feed.source, options, log);
  if (!StartsAtDatabase(feed.upstream) && snapshot->MayCountOtherwise()) {
    throw Error(ErrorCode::kGap,
                fmt::format("trail {} does not end at a place in the source's present log, so it "
                            "is not known how its Extract counts CSNs",
                            FirstGroupOf(feed).trail.native()),
                "let the Extract and the pumps of the other home catch up, and try again");
  }
  return snapshot;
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
    if (const auto extent = trail.remote ? std::nullopt : ExtentOfTrail(trail.path)) {
      highest = std::max(highest, extent->source_position.csn);
    }
  }
  return highest;
}

}  // namespace trailgate
