#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "connectors/kafka/client.h"
#include "connectors/kafka/target/record.h"
#include "connectors/kafka/target/topic_rules.h"
#include "connectors/publish/patience.h"

namespace trailgate::kafka {

// Sends records in order, and waits for the brokers. After a failure it takes no more, since a
// later record would overtake the one that is missing.
class RecordProducer {
 public:
  struct Topic {
    std::string name;
    Handle<rd_kafka_topic_t> handle;
    // As it was when the topic was opened, so that no key moves while this lives.
    int partitions = 0;
    TopicRules rules;
  };

  // Returns once a broker has answered.
  explicit RecordProducer(const Url& url);

  // With the client's own limit, if that is lower. Any thread may ask.
  [[nodiscard]] TopicRules RulesOf(const std::string& topic) const;

  // It lives as long as this does. Throws kNotFound if the cluster will not create it.
  [[nodiscard]] const Topic& Open(const std::string& name);

  // To the partition that Java's client would choose for `place`.
  void Send(const Topic& topic, const TopicRecord& record, std::string_view place);

  // Until all that was sent is on every replica in sync. Throws kUnavailable in a long outage.
  void Flush();

 private:
  void SendTo(const Topic& topic, int partition, const TopicRecord& record);
  void KeepBatchSmall(const Topic& topic, int partition, const TopicRecord& record);
  void NoteOutcome(const rd_kafka_message_t& message);
  void CheckHealth();

  std::optional<Error> failure_;
  std::uint64_t unanswered_ = 0;
  std::uint64_t answered_ = 0;
  std::uint64_t answered_when_checked_ = 0;
  publish::Patience patience_;
  Client client_;
  std::size_t most_bytes_;
  std::map<std::string, Topic> topics_;
  // Since the last flush, for each partition of a topic whose limit is below the client's.
  std::map<std::pair<const Topic*, int>, std::size_t> queued_bytes_;
};

}  // namespace trailgate::kafka
