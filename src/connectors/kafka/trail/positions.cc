#include <fmt/core.h>

#include <numeric>

#include "connectors/kafka/trail/kafka_trail.h"
#include "connectors/kafka/trail/partition.h"
#include "trail/skim.h"

namespace trailgate::kafka {

// A topic has thousands of files, so it bisects.
TrailPosition FindTimeInTopic(const Url& url, Timestamp time, const KeyLookup& keys) {
  const std::unique_ptr<TrailReader> reader = OpenTopicReader(url, keys, trail::LeaveAllEncoded);
  const auto starts_earlier = [&](std::uint32_t sequence) {
    return trail::FirstTime(*reader, sequence).value_or(time) < time;
  };
  std::uint32_t first = FindOldestTopicFile(url);
  if (first > 0 && !starts_earlier(first)) {
    throw Error(ErrorCode::kGap,
                fmt::format("that time lies before all that is left in {}", DescribeTopic(url)),
                fmt::format("give a later one, or start at EXTSEQNO {}", first));
  }
  for (std::uint32_t end = reader->DurableEnd().sequence + 1; first + 1 < end;) {
    const std::uint32_t middle = std::midpoint(first, end);
    if (starts_earlier(middle)) {
      first = middle;
    } else {
      end = middle;
    }
  }
  return trail::BoundaryBefore(*reader, first,
                               [&](const BeginRecord& begin) { return begin.commit_time >= time; });
}

void RequireBoundaryInTopic(const Url& url, const TrailPosition& position, const KeyLookup& keys) {
  const std::unique_ptr<TrailReader> reader = OpenTopicReader(url, keys, trail::LeaveAllEncoded);
  reader->Seek(position);
  try {
    RecordBatch batch;
    reader->Read(batch);
  } catch (const Error& error) {
    if (error.Code() != ErrorCode::kGap) {
      throw;
    }
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("{} holds no transaction that starts at file {}, RBA {}",
                            DescribeTopic(url), position.sequence, position.offset),
                fmt::format("give a position that logdump shows; its oldest file is number {}",
                            FindOldestTopicFile(url)));
  }
}

}  // namespace trailgate::kafka
