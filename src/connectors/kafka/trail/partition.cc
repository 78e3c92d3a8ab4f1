#include "connectors/kafka/trail/partition.h"

#include <fmt/core.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>

#include "base/stop.h"

namespace trailgate::kafka {
namespace {

constexpr Milliseconds kLongestSilence{3000};
constexpr eventfd_t kArrivalSignal = 1;

ClientOptions PartitionOptions() {
  return {.role = Role::kConsumer,
          // A seek has to wait for the fetch that is under way.
          .defaults = {{"fetch.wait.max.ms", "20"},
                       {"fetch.error.backoff.ms", "100"},
                       // The library unpacks a whole fetch at once, and lz4 can shrink 250-fold.
                       {"max.partition.fetch.bytes", "393216"},
                       {"queued.max.messages.kbytes", "49152"}},
          .required = {{"auto.offset.reset", "error"},
                       {"enable.auto.commit", "false"},
                       {"enable.auto.offset.store", "false"},
                       {"enable.partition.eof", "false"},
                       {"isolation.level", "read_uncommitted"}}};
}

Error LostMessage(const Url& url, std::int64_t offset) {
  return TopicGap(url, fmt::format("no longer has offset {}: retention or compaction has taken it, "
                                   "or the topic was made anew",
                                   offset));
}

// Only a topic that this process has never found can be a mistake in its name.
void RequireTopic(Client& client, const Url& url) {
  static std::mutex mutex;
  static std::set<std::string> found;
  const bool exists = client.AwaitPartitions(url.topic) > 0;
  const std::string name = DescribeTopic(url);
  const std::scoped_lock lock(mutex);
  if (exists) {
    found.insert(name);
    return;
  }
  const Error missing(ErrorCode::kNotFound, fmt::format("there is no {}", name),
                      "check its name; or create it, with one partition and cleanup.policy=delete");
  throw found.contains(name) ? DoubtMissingTopic(missing) : Error(missing);
}

}  // namespace

std::string DescribeTopic(const Url& url) {
  return fmt::format("topic {} at kafka://{}", url.topic, url.brokers);
}

Error TopicGap(const Url& url, std::string_view how) {
  return {
      ErrorCode::kGap, fmt::format("{} {}", DescribeTopic(url), how),
      "delete the group, add it again with BEGIN NOW (an Extract with a new topic), and reload "
      "the target; give the topic cleanup.policy=delete and a retention that outlasts any stop"};
}

Error DoubtMissingTopic(const Error& error) {
  if (error.Code() != ErrorCode::kNotFound) {
    return error;
  }
  return {ErrorCode::kUnavailable, error.Cause(), "check that the topic has not been deleted"};
}

Partition::Partition(const Url& url)
    : url_(url),
      arrival_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      client_(url, PartitionOptions()),
      topic_(client_.OpenTopic(url.topic)),
      queue_(rd_kafka_queue_new(client_.Get())) {
  if (arrival_.Get() < 0) {
    throw SystemError("create", "an event for messages");
  }
  rd_kafka_queue_io_event_enable(queue_.get(), arrival_.Get(), &kArrivalSignal,
                                 sizeof(kArrivalSignal));
  RequireTopic(client_, url);
}

Partition::~Partition() {
  StopFetching();
}

OffsetRange Partition::Offsets() {
  const OffsetRange range{AskForOffset(RD_KAFKA_OFFSET_BEGINNING),
                          AskForOffset(RD_KAFKA_OFFSET_END)};
  known_end_ = std::max(known_end_, range.high);
  return range;
}

std::int64_t Partition::KnownEnd() {
  OffsetRange cached;
  rd_kafka_get_watermark_offsets(client_.Get(), url_.topic.c_str(), kTrailPartition, &cached.low,
                                 &cached.high);
  known_end_ = std::max(known_end_, cached.high);
  return known_end_;
}

void Partition::Seek(std::int64_t offset) {
  if (is_fetching_ && offset == next_) {
    return;
  }
  StopFetching();
  next_ = offset;
  overdue_.reset();
  silence_ = Deadline(kLongestSilence);
  if (rd_kafka_consume_start_queue(topic_.get(), kTrailPartition, offset, queue_.get()) != 0) {
    throw FetchFailure(rd_kafka_last_error());
  }
  is_fetching_ = true;
}

bool Partition::HasMessage() {
  while (!waiting_) {
    Handle<rd_kafka_message_t> message(rd_kafka_consume_queue(queue_.get(), 0));
    if (!message) {
      return false;
    }
    if (message->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
      throw FetchFailure(message->err);
    }
    if (message->offset > next_) {
      throw LostMessage(url_, next_);
    }
    if (message->offset == next_) {
      waiting_ = std::move(message);
    }
  }
  silence_ = Deadline(kLongestSilence);
  return true;
}

void Partition::Wait(Milliseconds timeout) {
  eventfd_t count = 0;
  eventfd_read(arrival_.Get(), &count);
  if (HasMessage()) {
    return;
  }
  if (!WaitUntilReady(arrival_.Get(), WaitFor::kInput, timeout) && silence_.Passed()) {
    CheckStillThere();
  }
}

std::optional<TrailMessage> Partition::Take() {
  ThrowIfStopRequested();
  while (!HasMessage()) {
    Wait(Milliseconds(100));
  }
  taken_ = std::move(waiting_);
  ++next_;
  try {
    return DecodeMessage({static_cast<const char*>(taken_->payload), taken_->len});
  } catch (const Error& error) {
    throw Error(error.Code(),
                fmt::format("{}, offset {}: {}", DescribeTopic(url_), next_ - 1, error.Cause()),
                error.Remedy());
  }
}

// Before librdkafka 2.3, rd_kafka_query_watermark_offsets() ignores its timeout in an outage.
std::int64_t Partition::AskForOffset(std::int64_t which) {
  std::int64_t offset = 0;
  const rd_kafka_resp_err_t code = client_.Ask([&](int timeout_ms) {
    const Handle<rd_kafka_topic_partition_list_t> list(rd_kafka_topic_partition_list_new(1));
    rd_kafka_topic_partition_t* const entry =
        rd_kafka_topic_partition_list_add(list.get(), url_.topic.c_str(), kTrailPartition);
    entry->offset = which;
    const rd_kafka_resp_err_t sent =
        rd_kafka_offsets_for_times(client_.Get(), list.get(), timeout_ms);
    offset = entry->offset;
    if (sent != RD_KAFKA_RESP_ERR_NO_ERROR) {
      return sent;
    }
    const bool is_unanswered = entry->err == RD_KAFKA_RESP_ERR_NO_ERROR && offset < 0;
    return is_unanswered ? RD_KAFKA_RESP_ERR__TIMED_OUT : entry->err;
  });
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) {
    throw FetchFailure(code);
  }
  return offset;
}

void Partition::StopFetching() {
  waiting_.reset();
  if (std::exchange(is_fetching_, false)) {
    rd_kafka_consume_stop(topic_.get(), kTrailPartition);
  }
}

void Partition::CheckStillThere() {
  rd_kafka_poll(client_.Get(), 0);
  client_.ThrowIfFailed();
  const std::int64_t reached = std::max(next_, known_end_);
  const OffsetRange range = Offsets();
  if (range.low > next_ || range.high < reached) {
    throw LostMessage(url_, range.low > next_ ? next_ : reached - 1);
  }
  // The library repeats a failing fetch for ever, and hides the markers of Kafka's transactions.
  if (overdue_ == next_) {
    throw Error(ErrorCode::kUnavailable,
                fmt::format("{} does not hand over offset {}", DescribeTopic(url_), next_),
                "see the brokers' logs, and check that no other program writes to the topic");
  }
  overdue_ = range.high > next_ ? std::optional(next_) : std::nullopt;
  silence_ = Deadline(kLongestSilence);
}

Error Partition::FetchFailure(rd_kafka_resp_err_t code) const {
  if (code == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET ||
      code == RD_KAFKA_RESP_ERR_OFFSET_OUT_OF_RANGE) {
    return LostMessage(url_, next_);
  }
  return DoubtMissingTopic(client_.Failure(code, fmt::format("read topic {}", url_.topic)));
}

}  // namespace trailgate::kafka
