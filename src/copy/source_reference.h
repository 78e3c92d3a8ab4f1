#pragma once

#include <memory>
#include <optional>

#include "copy/feed.h"
#include "db/snapshot.h"
#include "model/position.h"

// What the home knows of how a source's CSNs are counted.
namespace trailgate {

// The latest position of the feed's Extract. If that is in another home, the one at the end of the
// trail that it feeds here; empty if the trail does not say.
[[nodiscard]] std::optional<SourcePosition> SourceReference(const Feed& feed);

// A snapshot of the feed's source whose CSN agrees with those in its trails. Throws if the source's
// CSNs may have been raised, and no trail of this home shows by how much.
[[nodiscard]] std::unique_ptr<Snapshot> OpenFeedSnapshot(const Feed& feed, SnapshotOptions options,
                                                         Log& log);

// The reference for a load that belongs to no feed: that of the home's Extract on this database
// which has the highest CSN. One from before a reset is behind any that was added after it.
[[nodiscard]] std::optional<SourcePosition> SourceReference(const DatabaseAddress& source);

// The highest CSN at the end of any trail in this home that an Extract's file names; 0 if none.
[[nodiscard]] Csn HighestCsnWritten(const GroupSettings& extract);

}  // namespace trailgate
