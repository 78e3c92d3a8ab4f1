#pragma once

#include <librdkafka/rdkafka.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "connectors/kafka/properties.h"
#include "connectors/kafka/url.h"

namespace trailgate::kafka {

struct HandleDeleter {
  void operator()(rd_kafka_t* client) const;
  void operator()(rd_kafka_conf_t* conf) const { rd_kafka_conf_destroy(conf); }
  void operator()(rd_kafka_topic_t* topic) const { rd_kafka_topic_destroy(topic); }
  void operator()(rd_kafka_message_t* message) const { rd_kafka_message_destroy(message); }
  void operator()(rd_kafka_queue_t* queue) const { rd_kafka_queue_destroy(queue); }
  void operator()(const rd_kafka_metadata_t* metadata) const {
    rd_kafka_metadata_destroy(metadata);
  }
  void operator()(rd_kafka_topic_partition_list_t* list) const {
    rd_kafka_topic_partition_list_destroy(list);
  }
};

// Topics, messages and queues must end before their Client.
template <typename Object>
using Handle = std::unique_ptr<Object, HandleDeleter>;

enum class Role : std::uint8_t { kProducer, kConsumer };

struct ClientOptions {
  Role role = Role::kProducer;
  // The user's properties may change these.
  std::vector<Property> defaults;
  // Correctness rests on these, so a property that changes one is refused. A producer always has
  // acks=all and idempotence, and its messages never expire.
  std::vector<Property> required;
  // The outcome of each message, from within rd_kafka_poll() or rd_kafka_flush(). Must not throw.
  std::function<void(const rd_kafka_message_t&)> on_delivery;
  // From within rd_kafka_consumer_poll(). It has to call rd_kafka_assign(), and must not throw.
  std::function<void(rd_kafka_t*, rd_kafka_resp_err_t, rd_kafka_topic_partition_list_t*)>
      on_rebalance;
};

// One of librdkafka's clients, which connects in the background and prints nothing. What is still
// queued when it ends is dropped.
class Client {
 public:
  // Throws kInvalidInput for a bad property.
  Client(const Url& url, ClientOptions options);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  [[nodiscard]] rd_kafka_t* Get() const { return handle_.get(); }

  // The value in force, as librdkafka spells it.
  [[nodiscard]] std::string Setting(const std::string& name) const;

  [[nodiscard]] Handle<rd_kafka_topic_t> OpenTopic(const std::string& name) const;

  // Asks the cluster, which may create the topic for a producer; 0 if there is no such topic.
  // Throws kUnavailable after some seconds without an answer, and kStopped.
  [[nodiscard]] int CountPartitions(const std::string& topic);

  // The same, but patient: a cluster that creates topics by itself denies a new one for a moment.
  [[nodiscard]] int AwaitPartitions(const std::string& topic);

  // Returns once a broker has answered. Throws as above.
  void CheckReachable();

  // Repeats a blocking call, whose argument is a timeout in milliseconds, for as long as another
  // try can help but no more than some seconds. Returns its last result. Throws kStopped.
  [[nodiscard]] rd_kafka_resp_err_t Ask(const std::function<rd_kafka_resp_err_t(int)>& call);

  // Throws what waiting cannot mend, and an earlier rd_kafka_poll() has shown: a refused login,
  // or an error after which the client is unusable. Call it in every loop that waits.
  void ThrowIfFailed() const;

  // "cannot <action> at kafka://...: <reason>", as kUnavailable if another try can help, and as
  // kRowRefused for a message that is too large.
  [[nodiscard]] Error Failure(rd_kafka_resp_err_t code, std::string_view action) const;

 private:
  void SetCallbacks(rd_kafka_conf_t* conf);

  std::string brokers_;
  ClientOptions options_;
  std::optional<Error> refusal_;
  // The library's last complaint, which it makes from its own threads.
  mutable std::mutex complaint_mutex_;
  std::string complaint_;
  // Last, since its callbacks use the rest.
  Handle<rd_kafka_t> handle_;
};

}  // namespace trailgate::kafka
