#include <fmt/core.h>

#include <atomic>
#include <mutex>
#include <thread>
#include <utility>

#include "connectors/kafka/trail/kafka_trail.h"
#include "connectors/kafka/trail/partition.h"

namespace trailgate::kafka {
namespace {

constexpr int kMembershipPollMs = 50;

// Whoever is assigned the trail's partition has won. The membership fetches nothing and commits no
// offsets: the position is the checkpoint's business.
class ConsumerGroup final : public Election {
 public:
  ConsumerGroup(const Url& url, std::string name)
      : topic_(url.topic), name_(std::move(name)), client_(url, Options()) {
    const Handle<rd_kafka_topic_partition_list_t> topics(rd_kafka_topic_partition_list_new(1));
    rd_kafka_topic_partition_list_add(topics.get(), topic_.c_str(), RD_KAFKA_PARTITION_UA);
    const rd_kafka_resp_err_t code = rd_kafka_subscribe(client_.Get(), topics.get());
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR) {
      throw JoinFailure(code);
    }
    // A thread of its own keeps the membership up while a long transaction is applied.
    poller_ = std::jthread([this](const std::stop_token& stop) { Serve(stop); });
  }

  [[nodiscard]] Outcome Result() const override {
    const std::scoped_lock lock(mutex_);
    if (failure_) {
      throw Error(*failure_);
    }
    return outcome_;
  }

 private:
  // With any other strategy, the arrival of a standby would interrupt the active member.
  [[nodiscard]] ClientOptions Options() {
    return {.role = Role::kConsumer,
            .defaults = {{"session.timeout.ms", "10000"}, {"heartbeat.interval.ms", "500"}},
            .required = {{"group.id", name_},
                         {"partition.assignment.strategy", "cooperative-sticky"},
                         {"enable.auto.commit", "false"}},
            .on_rebalance = [this](rd_kafka_t* handle, rd_kafka_resp_err_t event,
                                   rd_kafka_topic_partition_list_t* partitions) {
              Rebalance(handle, event, partitions);
            }};
  }

  void Rebalance(rd_kafka_t* handle, rd_kafka_resp_err_t event,
                 rd_kafka_topic_partition_list_t* partitions) {
    const bool is_about_trail =
        rd_kafka_topic_partition_list_find(partitions, topic_.c_str(), kTrailPartition) != nullptr;
    const bool assigns = event == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
    if (is_about_trail) {
      outcome_ = assigns ? Outcome::kWon : Outcome::kUndecided;
    } else if (assigns && outcome_ != Outcome::kWon) {
      outcome_ = Outcome::kLost;
    }
    const Handle<rd_kafka_topic_partition_list_t> none(rd_kafka_topic_partition_list_new(0));
    rd_kafka_error_t* const error = assigns ? rd_kafka_incremental_assign(handle, none.get())
                                            : rd_kafka_incremental_unassign(handle, none.get());
    rd_kafka_error_destroy(error);
  }

  void Serve(const std::stop_token& stop) {
    try {
      while (!stop.stop_requested()) {
        Poll();
      }
    } catch (const Error& error) {
      const std::scoped_lock lock(mutex_);
      failure_ = error;
    }
    rd_kafka_consumer_close(client_.Get());
  }

  void Poll() {
    const Handle<rd_kafka_message_t> event(
        rd_kafka_consumer_poll(client_.Get(), kMembershipPollMs));
    if (event && event->err != RD_KAFKA_RESP_ERR_NO_ERROR &&
        event->err != RD_KAFKA_RESP_ERR__MAX_POLL_EXCEEDED &&
        JoinFailure(event->err).Code() != ErrorCode::kUnavailable) {
      throw JoinFailure(event->err);
    }
    rd_kafka_poll(client_.Get(), 0);
    client_.ThrowIfFailed();
  }

  [[nodiscard]] Error JoinFailure(rd_kafka_resp_err_t code) const {
    return DoubtMissingTopic(
        client_.Failure(code, fmt::format("join consumer group {} for topic {}", name_, topic_)));
  }

  std::string topic_;
  std::string name_;
  std::atomic<Outcome> outcome_ = Outcome::kUndecided;
  mutable std::mutex mutex_;
  std::optional<Error> failure_;
  Client client_;
  std::jthread poller_;
};

}  // namespace

std::unique_ptr<Election> JoinConsumerGroup(const Url& url, const std::string& name) {
  return std::make_unique<ConsumerGroup>(url, name);
}

}  // namespace trailgate::kafka
