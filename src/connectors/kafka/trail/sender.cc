#include "connectors/kafka/trail/sender.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <tuple>
#include <utility>

#include "base/stop.h"
#include "connectors/kafka/trail/partition.h"
#include "trail/block.h"

namespace trailgate::kafka {
namespace {

constexpr Milliseconds kDeliveryPatience{10'000};
constexpr int kDeliveryPollMs = 50;
// For our own fields and Kafka's. The library's least message.max.bytes is 1000.
constexpr std::size_t kMessageOverhead = 512;

}  // namespace

Sender::Sender(const Url& url)
    : url_(url),
      client_(url, Options()),
      topic_(client_.OpenTopic(url.topic)),
      piece_bytes_(std::min(trail::kBlockBytes,
                            std::stoul(client_.Setting("message.max.bytes")) - kMessageOverhead)) {
  std::ignore = client_.CountPartitions(url.topic);
}

ClientOptions Sender::Options() {
  return {.role = Role::kProducer,
          .defaults = {{"linger.ms", "0"},
                       {"compression.type", "lz4"},
                       {"queue.buffering.max.kbytes", "32768"}},
          .required = {{"delivery.report.only.error", "false"}},
          .on_delivery = [this](const rd_kafka_message_t& message) { NoteDelivery(message); }};
}

// Having no key, it is refused by a compacted topic.
void Sender::Send(std::string_view message) {
  ThrowIfFailed();
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the library only copies it
  char* const bytes = const_cast<char*>(message.data());
  while (rd_kafka_produce(topic_.get(), kTrailPartition, RD_KAFKA_MSG_F_COPY, bytes, message.size(),
                          nullptr, 0, nullptr) != 0) {
    const rd_kafka_resp_err_t code = rd_kafka_last_error();
    if (code != RD_KAFKA_RESP_ERR__QUEUE_FULL || unconfirmed_ == 0) {
      failure_ = code;
      ThrowIfFailed();
    }
    AwaitDelivery();
  }
  ++unconfirmed_;
}

Sender::Landing Sender::Flush() {
  while (unconfirmed_ > 0) {
    AwaitDelivery();
  }
  return std::exchange(landing_, {.offset = landing_.offset});
}

void Sender::NoteDelivery(const rd_kafka_message_t& message) {
  --unconfirmed_;
  if (!HasFailed()) {
    failure_ = message.err;
  }
  landing_.is_unbroken =
      landing_.is_unbroken && landing_.offset >= 0 && message.offset == landing_.offset + 1;
  landing_.offset = message.offset;
}

void Sender::AwaitDelivery() {
  const std::size_t before = unconfirmed_;
  const Deadline patience(kDeliveryPatience);
  while (true) {
    rd_kafka_poll(client_.Get(), kDeliveryPollMs);
    if (unconfirmed_ == before && patience.Passed()) {
      failure_ = RD_KAFKA_RESP_ERR__TIMED_OUT;
    }
    ThrowIfFailed();
    if (unconfirmed_ < before) {
      return;
    }
    ThrowIfStopRequested();
  }
}

void Sender::ThrowIfFailed() {
  try {
    client_.ThrowIfFailed();
  } catch (const Error&) {
    failure_ = RD_KAFKA_RESP_ERR__FATAL;
    throw;
  }
  if (!HasFailed()) {
    return;
  }
  const Error error = client_.Failure(failure_, fmt::format("write to topic {}", url_.topic));
  if (failure_ == RD_KAFKA_RESP_ERR_INVALID_RECORD || failure_ == RD_KAFKA_RESP_ERR_INVALID_MSG) {
    throw Error(ErrorCode::kNotSupported, error.Cause() + "; a compacted topic cannot hold a trail",
                "give the topic cleanup.policy=delete");
  }
  if (error.Code() == ErrorCode::kRowRefused) {
    throw Error(ErrorCode::kInvalidInput, error.Cause(),
                "set the client property message.max.bytes to the topic's max.message.bytes");
  }
  throw DoubtMissingTopic(error);
}

}  // namespace trailgate::kafka
