#pragma once

#include <optional>

#include "copy/feed.h"
#include "model/position.h"

// What the home knows of how a source's CSNs are counted.
namespace trailgate {

// For SnapshotOptions: the latest position of the feed's Extract. Empty if it is in another home.
[[nodiscard]] std::optional<SourcePosition> SourceReference(const Feed& feed);

// The same for a load that belongs to no feed: that of the home's Extract on this database which
// has the highest CSN. One from before a reset is behind any that was added after it.
[[nodiscard]] std::optional<SourcePosition> SourceReference(const DatabaseAddress& source);

// The highest CSN at the end of any trail in this home that an Extract's file names; 0 if none.
[[nodiscard]] Csn HighestCsnWritten(const GroupSettings& extract);

}  // namespace trailgate
