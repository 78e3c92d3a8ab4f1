#include "connectors/kafka/target/producer.h"

#include <fmt/core.h>

#include <array>
#include <utility>

namespace trailgate::kafka {
namespace {

// Only failures are reported, which saves work on every message. As a success wakes no poll, polls
// are short.
constexpr int kAnswerPollMs = 1;
constexpr int kOutagePollMs = 100;
// A shorter outage passes within the commit, and so repeats nothing.
constexpr std::chrono::seconds kLongestSilence{30};
// In the order of RecordHead::Header.
constexpr std::array kHeaderNames = {"", "__debezium.newkey", "__debezium.oldkey", "pos"};

// The library copies what it is given, though its interface does not say const.
void* BytesOrNull(std::string_view bytes) {
  return bytes.empty() ? nullptr : const_cast<char*>(bytes.data());
}

}  // namespace

RecordProducer::RecordProducer(const Url& url)
    : client_(url, {.defaults = {{"queue.buffering.max.kbytes", "32768"},
                                 {"linger.ms", "20"},
                                 {"delivery.report.only.error", "true"}},
                    .required = {{"enable.gapless.guarantee", "true"}},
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

RecordProducer::Topic& RecordProducer::Open(const std::string& name) {
  if (const auto known = topics_.find(name); known != topics_.end()) {
    return known->second;
  }
  Topic topic{name, client_.OpenTopic(name), client_.AwaitPartitions(name)};
  if (topic.partitions == 0) {
    throw client_.Failure(RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART, "write to topic " + name);
  }
  topic.rules = RulesOf(name);
  topic.queues.resize(topic.partitions);
  return topics_.emplace(name, std::move(topic)).first->second;
}

void RecordProducer::Add(Topic& topic, const TopicRecord& record, std::string_view place) {
  if (!record.head.to_every_partition) {
    AddTo(topic,
          rd_kafka_msg_partitioner_murmur2(topic.handle.get(), place.data(), place.size(),
                                           topic.partitions, nullptr, nullptr),
          record);
    return;
  }
  for (int partition = 0; partition < topic.partitions; ++partition) {
    AddTo(topic, partition, record);
  }
}

void RecordProducer::AddTo(Topic& topic, int partition, const TopicRecord& record) {
  Partition& queue = topic.queues[partition];
  if (topic.rules.most_bytes < most_bytes_) {
    KeepBatchSmall(topic, queue, record);
  }
  if (record.head.header != RecordHead::Header::kNone) {
    SendWaiting(topic, partition);
    SendWithHeader(topic, partition, record);
    return;
  }
  if (queue.waiting.empty()) {
    to_send_.emplace_back(&topic, partition);
  }
  rd_kafka_message_t& message = queue.waiting.emplace_back();
  message.payload = BytesOrNull(record.value);
  message.len = record.value.size();
  message.key = BytesOrNull(record.key);
  message.key_len = record.key.size();
}

// The library fills a batch up to its own limit, and the broker would refuse all of it.
void RecordProducer::KeepBatchSmall(const Topic& topic, Partition& partition,
                                    const TopicRecord& record) {
  const std::size_t bytes =
      record.key.size() + record.value.size() + record.header.size() + kFramingBytes;
  if (partition.queued_bytes + bytes > topic.rules.most_bytes) {
    Flush();
  }
  if (partition.queued_bytes == 0) {
    counted_.push_back(&partition);
  }
  partition.queued_bytes += bytes;
}

void RecordProducer::Send() {
  for (const auto& [topic, partition] : std::exchange(to_send_, {})) {
    SendWaiting(*topic, partition);
  }
  // Learns of failures.
  rd_kafka_poll(client_.Get(), 0);
  if (failure_) {
    CheckHealth();
  }
}

// Once its queue is full, the library refuses the rest of a run, so none overtakes another.
void RecordProducer::SendWaiting(Topic& topic, int partition) {
  std::vector<rd_kafka_message_t>& waiting = topic.queues[partition].waiting;
  while (!waiting.empty()) {
    ThrowIfFailed();
    NoteSent(rd_kafka_produce_batch(topic.handle.get(), partition, RD_KAFKA_MSG_F_COPY,
                                    waiting.data(), static_cast<int>(waiting.size())));
    std::erase_if(waiting,
                  [](const auto& message) { return message.err == RD_KAFKA_RESP_ERR_NO_ERROR; });
    if (!waiting.empty()) {
      WaitForRoom(topic, waiting.front().err);
    }
  }
}

void RecordProducer::SendWithHeader(const Topic& topic, int partition, const TopicRecord& record) {
  const char* const header = kHeaderNames.at(static_cast<std::size_t>(record.head.header));
  while (true) {
    ThrowIfFailed();
    const rd_kafka_resp_err_t code = rd_kafka_producev(
        client_.Get(), RD_KAFKA_VTYPE_RKT, topic.handle.get(), RD_KAFKA_VTYPE_PARTITION, partition,
        RD_KAFKA_VTYPE_MSGFLAGS, RD_KAFKA_MSG_F_COPY, RD_KAFKA_VTYPE_KEY, BytesOrNull(record.key),
        record.key.size(), RD_KAFKA_VTYPE_VALUE, BytesOrNull(record.value), record.value.size(),
        RD_KAFKA_VTYPE_HEADER, header, BytesOrNull(record.header), std::ssize(record.header),
        RD_KAFKA_VTYPE_END);
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR) {
      NoteSent(1);
      return;
    }
    WaitForRoom(topic, code);
  }
}

void RecordProducer::NoteSent(int count) {
  if (std::exchange(is_flushed_, false)) {
    patience_.NoteProgress();
  }
  sent_ += count;
}

int RecordProducer::PollMilliseconds() const {
  return patience_.HasWaited(std::chrono::seconds(1)) ? kOutagePollMs : kAnswerPollMs;
}

void RecordProducer::WaitForRoom(const Topic& topic, rd_kafka_resp_err_t refusal) {
  rd_kafka_poll(client_.Get(), PollMilliseconds());
  CheckHealth();
  if (refusal != RD_KAFKA_RESP_ERR__QUEUE_FULL) {
    failure_ = client_.Failure(refusal, "write to topic " + topic.name);
  }
}

void RecordProducer::Flush() {
  Send();
  while (!is_flushed_) {
    // A message that has failed is outstanding until it has been reported.
    is_flushed_ = rd_kafka_flush(client_.Get(), PollMilliseconds()) == RD_KAFKA_RESP_ERR_NO_ERROR;
    CheckHealth();
  }
  for (Partition* const partition : std::exchange(counted_, {})) {
    partition->queued_bytes = 0;
  }
}

void RecordProducer::ThrowIfFailed() const {
  if (failure_) {
    throw Error(*failure_);
  }
}

void RecordProducer::NoteOutcome(const rd_kafka_message_t& message) {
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

void RecordProducer::CheckHealth() try {
  // The message that has made the client fail says more than the client does.
  if (failure_ || rd_kafka_fatal_error(client_.Get(), nullptr, 0) != RD_KAFKA_RESP_ERR_NO_ERROR) {
    rd_kafka_flush(client_.Get(), kOutagePollMs);
  }
  ThrowIfFailed();
  client_.ThrowIfFailed();
  // The length also counts the library's complaints about an outage, which come and go.
  const std::int64_t answered = sent_ - rd_kafka_outq_len(client_.Get());
  if (answered > answered_) {
    answered_ = answered;
    patience_.NoteProgress();
  }
  patience_.ThrowIfStuckAtStop();
  if (patience_.HasWaited(kLongestSilence)) {
    throw client_.Failure(RD_KAFKA_RESP_ERR__TIMED_OUT, "have messages acknowledged");
  }
} catch (const Error& error) {
  failure_ = error;
  throw;
}

}  // namespace trailgate::kafka
