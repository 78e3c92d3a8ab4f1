#pragma once

#include <cstdint>

#include "connectors/kafka/trail/partition.h"
#include "connectors/kafka/trail/replay.h"

// Finding a place in a trail's topic.
namespace trailgate::kafka {

// Leaves the partition at the header of that file or of an earlier one, or at the start of a topic
// that has lost nothing. Throws kGap if that file's header is gone.
[[nodiscard]] Replay ReplayFromFile(Partition& partition, std::uint32_t sequence);

// Takes all messages before the offset `end`.
void ReplayUpTo(Partition& partition, std::int64_t end, Replay& replay);

// Takes all that the partition holds now, from the header of its last file on.
[[nodiscard]] Replay ReplayToEnd(Partition& partition);

}  // namespace trailgate::kafka
