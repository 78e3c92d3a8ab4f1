#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "connectors/kafka/client.h"
#include "connectors/kafka/target/record.h"
#include "connectors/kafka/target/topic_rules.h"
#include "connectors/publish/patience.h"

namespace trailgate::kafka {

// Sends records in order, and waits for the brokers. After a failure it takes no more, since a
// later record would overtake the one that is missing.
class RecordProducer {
 public:
  struct Partition {
    // Added, and not yet sent. The library takes a run of them for less than it takes each.
    std::vector<rd_kafka_message_t> waiting;
    // Since the last flush, if the topic's limit is below the client's.
    std::size_t queued_bytes = 0;
  };

  struct Topic {
    std::string name;
    Handle<rd_kafka_topic_t> handle;
    // As it was when the topic was opened, so that no key moves while this lives.
    int partitions = 0;
    TopicRules rules;
    // By number.
    std::vector<Partition> queues;
  };

  // Returns once a broker has answered.
  explicit RecordProducer(const Url& url);

  // With the client's own limit, if that is lower. Any thread may ask.
  [[nodiscard]] TopicRules RulesOf(const std::string& topic) const;

  // It lives as long as this does. Throws kNotFound if the cluster will not create it.
  [[nodiscard]] Topic& Open(const std::string& name);

  // For the partition that Java's client would choose for `place`. The record's bytes must last
  // until Send().
  void Add(Topic& topic, const TopicRecord& record, std::string_view place);

  // Gives the library all that was added.
  void Send();

  // Until all that was sent is on every replica in sync. Throws kUnavailable in a long outage.
  void Flush();

 private:
  void AddTo(Topic& topic, int partition, const TopicRecord& record);
  void KeepBatchSmall(const Topic& topic, Partition& partition, const TopicRecord& record);
  void SendWaiting(Topic& topic, int partition);
  void SendWithHeader(const Topic& topic, int partition, const TopicRecord& record);
  void NoteSent(int count);
  [[nodiscard]] int PollMilliseconds() const;
  void WaitForRoom(const Topic& topic, rd_kafka_resp_err_t refusal);
  void ThrowIfFailed() const;
  void NoteOutcome(const rd_kafka_message_t& message);
  void CheckHealth();

  std::optional<Error> failure_;
  bool is_flushed_ = true;
  std::int64_t sent_ = 0;
  // When last checked.
  std::int64_t answered_ = 0;
  publish::Patience patience_;
  Client client_;
  std::size_t most_bytes_;
  std::map<std::string, Topic> topics_;
  // Those that have had records waiting since the last Send().
  std::vector<std::pair<Topic*, int>> to_send_;
  // Those whose queued_bytes count.
  std::vector<Partition*> counted_;
};

}  // namespace trailgate::kafka
