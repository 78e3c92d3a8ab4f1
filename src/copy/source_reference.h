#pragma once

#include <memory>
#include <optional>

#include "copy/feed.h"
#include "db/snapshot.h"
#include "model/position.h"

// What the home knows of how a source's CSNs are counted.
namespace trailgate {

// A snapshot of the feed's source whose CSN agrees with those in its trails. Throws if the source's
// CSNs may have been raised, and no trail of this home shows by how much.
[[nodiscard]] std::unique_ptr<Snapshot> OpenFeedSnapshot(const Feed& feed, SnapshotOptions options,
                                                         Log& log);

// For the SnapshotOptions of a load that belongs to no feed: the position of the home's Extract on
// this database which has the highest CSN. One from before a reset is behind any that was added
// after it.
[[nodiscard]] std::optional<SourcePosition> SourceReference(const DatabaseAddress& source);

// The highest CSN at the end of any trail in this home that an Extract's file names; 0 if none.
[[nodiscard]] Csn HighestCsnWritten(const GroupSettings& extract);

}  // namespace trailgate
