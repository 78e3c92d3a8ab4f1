#pragma once

#include <memory>
#include <optional>
#include <string>

#include "connectors/kafka/url.h"
#include "connectors/trails.h"

// A trail whose files travel, piece by piece, through the first partition of a topic.
// docs/kafka-trail.md has the messages and the rules for them.
namespace trailgate::kafka {

// Each Recover() fences every earlier writer, whose next Sync() then throws kFenced.
[[nodiscard]] std::unique_ptr<TrailStore> OpenTopicStore(Url url, std::string writer_id);

[[nodiscard]] std::unique_ptr<TrailReader> OpenTopicReader(Url url, KeyLookup keys,
                                                           LeaveEncoded leave_encoded);

[[nodiscard]] std::optional<TrailExtent> FindTopicExtent(const Url& url);

// The first whose header retention has not taken.
[[nodiscard]] std::uint32_t FindOldestTopicFile(const Url& url);

// As FindPositionOfTime() and RequireBoundary() do for files.
[[nodiscard]] TrailPosition FindTimeInTopic(const Url& url, Timestamp time, const KeyLookup& keys);
void RequireBoundaryInTopic(const Url& url, const TrailPosition& position, const KeyLookup& keys);

[[nodiscard]] std::unique_ptr<Election> JoinConsumerGroup(const Url& url, const std::string& name);

}  // namespace trailgate::kafka
