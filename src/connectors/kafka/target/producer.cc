#include "connectors/kafka/target/producer.h"

#include <fmt/core.h>

#include <array>
#include <utility>

namespace trailgate::kafka {
namespace {

constexpr int kAnswerPollMs = 100;
// A shorter outage passes within the commit, and so repeats nothing.
constexpr std::chrono::seconds kLongestSilence{30};
// A cluster that creates topics by itself may deny one for a moment.
constexpr std::chrono::seconds kTimeToCreateTopic{3};

// In the order of RecordHead::Header.
constexpr std::array kHeaderNames = {"", "__debezium.newkey", "__debezium.oldkey", "pos"};

// The library copies what it is given, though its interface does not say const.
void* BytesOrNull(std::string_view bytes) {
  return bytes.empty() ? nullptr : const_cast<char*>(bytes.data());
}

rd_kafka_resp_err_t Produce(rd_kafka_t* client, rd_kafka_topic_t* topic, int partition,
                            const TopicRecord& record) {
  if (record.head.header == RecordHead::Header::kNone) {
    const int result =
        rd_kafka_produce(topic, partition, RD_KAFKA_MSG_F_COPY, BytesOrNull(record.value),
                         record.value.size(), BytesOrNull(record.key), record.key.size(), nullptr);
    return result == 0 ? RD_KAFKA_RESP_ERR_NO_ERROR : rd_kafka_last_error();
  }
  const char* const header = kHeaderNames.at(static_cast<std::size_t>(record.head.header));
  return rd_kafka_producev(client, RD_KAFKA_VTYPE_RKT, topic, RD_KAFKA_VTYPE_PARTITION, partition,
                           RD_KAFKA_VTYPE_MSGFLAGS, RD_KAFKA_MSG_F_COPY, RD_KAFKA_VTYPE_KEY,
                           BytesOrNull(record.key), record.key.size(), RD_KAFKA_VTYPE_VALUE,
                           BytesOrNull(record.value), record.value.size(), RD_KAFKA_VTYPE_HEADER,
                           header, BytesOrNull(record.header), std::ssize(record.header),
                           RD_KAFKA_VTYPE_END);
}

}  // namespace

RecordProducer::RecordProducer(const Url& url)
    : client_(url, {.defaults = {{"queue.buffering.max.kbytes", "32768"}, {"linger.ms", "20"}},
                    .required = {{"enable.gapless.guarantee", "true"},
                                 {"delivery.report.only.error", "false"}},
                    .on_delivery = [this](const auto& message) { NoteOutcome(message); }}),
      most_bytes_(std::min(std::stoul(client_.Setting("message.max.bytes")),
                           std::stoul(client_.Setting("queue.buffering.max.kbytes")) * 1024)) {
  client_.CheckReachable();
}

TopicRules RecordProducer::RulesOf(const std::string& topic) const {
  TopicRules rules = AskTopicRules(client_, topic);
  rules.most_bytes = std::min(rules.most_bytes, most_bytes_);
  return rules;
}

const RecordProducer::Topic& RecordProducer::Open(const std::string& name) {
  if (const auto known = topics_.find(name); known != topics_.end()) {
    return known->second;
  }
  Topic topic{name, client_.OpenTopic(name), client_.CountPartitions(name)};
  for (const Deadline deadline(kTimeToCreateTopic); topic.partitions == 0;) {
    if (deadline.Passed()) {
      throw client_.Failure(RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART, "write to topic " + name);
    }
    Sleep(Milliseconds(kAnswerPollMs));
    topic.partitions = client_.CountPartitions(name);
  }
  topic.rules = RulesOf(name);
  return topics_.emplace(name, std::move(topic)).first->second;
}

void RecordProducer::Send(const Topic& topic, const TopicRecord& record, std::string_view place) {
  if (!record.head.to_every_partition) {
    SendTo(topic,
           rd_kafka_msg_partitioner_murmur2(topic.handle.get(), place.data(), place.size(),
                                            topic.partitions, nullptr, nullptr),
           record);
    return;
  }
  for (int partition = 0; partition < topic.partitions; ++partition) {
    SendTo(topic, partition, record);
  }
}

// The library fills a batch up to its own limit, and the broker would refuse all of it.
void RecordProducer::KeepBatchSmall(const Topic& topic, int partition, const TopicRecord& record) {
  const std::size_t bytes =
      record.key.size() + record.value.size() + record.header.size() + kFramingBytes;
  if (queued_bytes_[{&topic, partition}] + bytes > topic.rules.most_bytes) {
    Flush();
  }
  queued_bytes_[{&topic, partition}] += bytes;
}

void RecordProducer::SendTo(const Topic& topic, int partition, const TopicRecord& record) {
  if (topic.rules.most_bytes < most_bytes_) {
    KeepBatchSmall(topic, partition, record);
  }
  if (unanswered_ == 0) {
    patience_.NoteProgress();
  }
  while (!failure_) {
    const rd_kafka_resp_err_t code = Produce(client_.Get(), topic.handle.get(), partition, record);
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR) {
      ++unanswered_;
      return;
    }
    rd_kafka_poll(client_.Get(), kAnswerPollMs);
    CheckHealth();
    if (code != RD_KAFKA_RESP_ERR__QUEUE_FULL) {
      failure_ = client_.Failure(code, "write to topic " + topic.name);
    }
  }
  throw Error(*failure_);
}

void RecordProducer::Flush() {
  while (unanswered_ > 0) {
    rd_kafka_flush(client_.Get(), kAnswerPollMs);
    CheckHealth();
  }
  queued_bytes_.clear();
}

void RecordProducer::NoteOutcome(const rd_kafka_message_t& message) {
  --unanswered_;
  ++answered_;
  // The library drops the rest after a failure, and may report those first.
  const bool is_dropped = message.err == RD_KAFKA_RESP_ERR__PURGE_QUEUE ||
                          message.err == RD_KAFKA_RESP_ERR__PURGE_INFLIGHT;
  if (message.err == RD_KAFKA_RESP_ERR_NO_ERROR || (failure_ && is_dropped)) {
    return;
  }
  const Error error = client_.Failure(
      message.err, fmt::format("write to topic {}", rd_kafka_topic_name(message.rkt)));
  if (error.Code() == ErrorCode::kRowRefused) {
    // The broker refuses a whole batch, so REPERROR cannot be told which row is to blame.
    failure_.emplace(ErrorCode::kDatabase, error.Cause(),
                     "set the client property message.max.bytes to the topic's max.message.bytes, "
                     "and REPERROR can then settle each row that is too large");
  } else if (!failure_ || failure_->Code() == ErrorCode::kUnavailable) {
    failure_ = error;
  }
}

void RecordProducer::CheckHealth() {
  // The message that has made the client fail says more than the client does.
  if (failure_ || rd_kafka_fatal_error(client_.Get(), nullptr, 0) != RD_KAFKA_RESP_ERR_NO_ERROR) {
    rd_kafka_flush(client_.Get(), kAnswerPollMs);
  }
  if (failure_) {
    throw Error(*failure_);
  }
  client_.ThrowIfFailed();
  if (std::exchange(answered_when_checked_, answered_) != answered_) {
    patience_.NoteProgress();
  }
  patience_.ThrowIfStuckAtStop();
  if (patience_.HasWaited(kLongestSilence)) {
    throw client_.Failure(RD_KAFKA_RESP_ERR__TIMED_OUT, "have messages acknowledged");
  }
}

}  // namespace trailgate::kafka
