#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/file.h"
#include "connectors/kafka/client.h"
#include "connectors/kafka/trail/message.h"

namespace trailgate::kafka {

// One order for all of a trail's messages is what lets readers and writers agree.
inline constexpr std::int32_t kTrailPartition = 0;

// The offsets from `low` up to, and not including, `high`.
struct OffsetRange {
  std::int64_t low = 0;
  std::int64_t high = 0;
};

// "topic T at kafka://BROKERS".
[[nodiscard]] std::string DescribeTopic(const Url& url);

// kGap. `how` follows the topic's name.
[[nodiscard]] Error TopicGap(const Url& url, std::string_view how);

// A broker that has just started may deny a topic that exists, so kNotFound becomes kUnavailable.
[[nodiscard]] Error DoubtMissingTopic(const Error& error);

// Reads the trail's partition, and leaves out no offset. Failures are thrown as kUnavailable if
// the brokers are away, and as kGap if messages are gone.
class Partition {
 public:
  // Throws kNotFound if there is no such topic, or kUnavailable if this process has seen it before.
  explicit Partition(const Url& url);
  Partition(const Partition&) = delete;
  Partition& operator=(const Partition&) = delete;
  ~Partition();

  [[nodiscard]] const Url& Topic() const { return url_; }

  // Asks the brokers.
  OffsetRange Offsets();

  // The highest end that they have told of.
  [[nodiscard]] std::int64_t KnownEnd();

  void Seek(std::int64_t offset);

  // The offset that Take() gives next.
  [[nodiscard]] std::int64_t Next() const { return next_; }

  // Whether Take() would return at once.
  [[nodiscard]] bool HasMessage();

  // Returns early if a message has come. Throws kStopped.
  void Wait(Milliseconds timeout);

  // Waits for the next message, which lasts until the next Take(). Empty for another program's.
  [[nodiscard]] std::optional<TrailMessage> Take();

 private:
  [[nodiscard]] std::int64_t AskForOffset(std::int64_t which);
  void StopFetching();
  void CheckStillThere();
  [[nodiscard]] Error FetchFailure(rd_kafka_resp_err_t code) const;

  Url url_;
  // Ready once the queue has got something.
  Descriptor arrival_;
  Client client_;
  Handle<rd_kafka_topic_t> topic_;
  Handle<rd_kafka_queue_t> queue_;
  Handle<rd_kafka_message_t> waiting_;
  Handle<rd_kafka_message_t> taken_;
  bool is_fetching_ = false;
  std::int64_t next_ = 0;
  std::int64_t known_end_ = 0;
  // The library hides an outage, so a long silence is a reason to ask.
  Deadline silence_;
  // A message that existed, and had not come, when the brokers were last asked.
  std::optional<std::int64_t> overdue_;
};

}  // namespace trailgate::kafka
