#include "connectors/kafka/trail/search.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "connectors/kafka/trail/kafka_trail.h"

namespace trailgate::kafka {
namespace {

constexpr std::int64_t kSpanGrowth = 4;

// The anchor of the first message in the range that has one.
std::optional<Anchor> FirstAnchorIn(Partition& partition, const OffsetRange& range) {
  for (partition.Seek(range.low); partition.Next() < range.high;) {
    if (const std::optional<TrailMessage> message = partition.Take(); message && message->anchor) {
      return message->anchor;
    }
  }
  return std::nullopt;
}

// The last messages may be claims, or a stale writer's, whose header may be long gone.
std::optional<Anchor> RecentAnchor(Partition& partition, const OffsetRange& range) {
  std::optional<Anchor> latest;
  std::int64_t span = kSpanGrowth;
  for (std::int64_t end = range.high; !latest && end > range.low; span *= kSpanGrowth) {
    const std::int64_t start = std::max(range.low, end - span);
    for (partition.Seek(start); partition.Next() < end;) {
      const std::optional<Anchor> anchor = partition.Take().value_or(TrailMessage()).anchor;
      if (anchor && anchor->offset >= (latest ? latest->offset : range.low)) {
        latest = anchor;
      }
    }
    end = start;
  }
  return latest;
}

std::uint32_t OldestWholeFile(Partition& partition) {
  const OffsetRange range = partition.Offsets();
  const Anchor first = FirstAnchorIn(partition, range).value_or(Anchor{.offset = range.low});
  return first.offset < range.low ? first.sequence + 1 : first.sequence;
}

Error LostFile(Partition& partition, std::uint32_t sequence) {
  return TopicGap(partition.Topic(),
                  fmt::format("has lost trail file {} to its retention; the oldest that is left "
                              "whole is number {}",
                              sequence, OldestWholeFile(partition)));
}

// Bisects. A stale writer's message can only make it pass over the file, and then each header
// still leads to the one before.
Anchor AnchorOfEarlierFile(Partition& partition, std::uint32_t sequence, Anchor later,
                           std::int64_t low) {
  std::int64_t from = low;
  while (later.sequence > sequence && later.offset >= low) {
    const std::int64_t middle = std::min(from + ((later.offset - from) / 2), later.offset);
    const std::optional<Anchor> found = FirstAnchorIn(partition, {middle, later.offset + 1});
    if (found && found->sequence >= sequence && found->offset < later.offset) {
      later = *found;
      from = std::min(from, later.offset);
    } else if (middle < later.offset) {
      from = middle + 1;
    } else {
      throw TopicGap(partition.Topic(), fmt::format("does not hold trail file {}", sequence));
    }
  }
  if (later.offset < low) {
    throw LostFile(partition, sequence);
  }
  return later;
}

}  // namespace

Replay ReplayFromFile(Partition& partition, std::uint32_t sequence) {
  const OffsetRange range = partition.Offsets();
  std::optional<Anchor> anchor = RecentAnchor(partition, range);
  if (anchor) {
    anchor = AnchorOfEarlierFile(partition, sequence, *anchor, range.low);
  } else if (range.low > 0) {
    throw TopicGap(partition.Topic(), "has lost even the last file of the trail to its retention");
  }
  partition.Seek(anchor ? anchor->offset : 0);
  return {partition.Topic(), anchor};
}

void ReplayUpTo(Partition& partition, std::int64_t end, Replay& replay) {
  while (partition.Next() < end) {
    if (const std::optional<TrailMessage> message = partition.Take()) {
      replay.Take(*message, partition.Next() - 1);
    }
  }
}

Replay ReplayToEnd(Partition& partition) {
  Replay replay = ReplayFromFile(partition, std::numeric_limits<std::uint32_t>::max());
  ReplayUpTo(partition, partition.KnownEnd(), replay);
  return replay;
}

std::optional<TrailExtent> FindTopicExtent(const Url& url) {
  Partition partition(url);
  return ReplayToEnd(partition).Extent();
}

std::uint32_t FindOldestTopicFile(const Url& url) {
  Partition partition(url);
  return OldestWholeFile(partition);
}

}  // namespace trailgate::kafka
