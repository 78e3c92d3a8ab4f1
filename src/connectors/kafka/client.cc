#include "connectors/kafka/client.h"

#include <fmt/core.h>
#include <syslog.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/stop.h"
#include "base/text.h"

namespace trailgate::kafka {
namespace {

using ReasonBuffer = std::array<char, 512>;

// The library's calls cannot be interrupted, so the first tries are short.
constexpr std::array kAskTimeoutsMs = {250, 500, 1000, 2000, 4000};
constexpr Milliseconds kTimeForTopicToAppear{3000};

constexpr std::array kPassingErrors = {RD_KAFKA_RESP_ERR__TRANSPORT,
                                       RD_KAFKA_RESP_ERR__RESOLVE,
                                       RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN,
                                       RD_KAFKA_RESP_ERR__TIMED_OUT,
                                       RD_KAFKA_RESP_ERR__TIMED_OUT_QUEUE,
                                       RD_KAFKA_RESP_ERR__MSG_TIMED_OUT,
                                       RD_KAFKA_RESP_ERR__QUEUE_FULL,
                                       RD_KAFKA_RESP_ERR__WAIT_COORD,
                                       RD_KAFKA_RESP_ERR__FATAL,
                                       RD_KAFKA_RESP_ERR__PURGE_QUEUE,
                                       RD_KAFKA_RESP_ERR__PURGE_INFLIGHT,
                                       RD_KAFKA_RESP_ERR_REQUEST_TIMED_OUT,
                                       RD_KAFKA_RESP_ERR_NETWORK_EXCEPTION,
                                       RD_KAFKA_RESP_ERR_BROKER_NOT_AVAILABLE,
                                       RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE,
                                       RD_KAFKA_RESP_ERR_NOT_LEADER_FOR_PARTITION,
                                       RD_KAFKA_RESP_ERR_REPLICA_NOT_AVAILABLE,
                                       RD_KAFKA_RESP_ERR_LISTENER_NOT_FOUND,
                                       RD_KAFKA_RESP_ERR_FENCED_LEADER_EPOCH,
                                       RD_KAFKA_RESP_ERR_UNKNOWN_LEADER_EPOCH,
                                       RD_KAFKA_RESP_ERR_OFFSET_NOT_AVAILABLE,
                                       RD_KAFKA_RESP_ERR_NOT_ENOUGH_REPLICAS,
                                       RD_KAFKA_RESP_ERR_NOT_ENOUGH_REPLICAS_AFTER_APPEND,
                                       RD_KAFKA_RESP_ERR_KAFKA_STORAGE_ERROR,
                                       RD_KAFKA_RESP_ERR_COORDINATOR_LOAD_IN_PROGRESS,
                                       RD_KAFKA_RESP_ERR_COORDINATOR_NOT_AVAILABLE,
                                       RD_KAFKA_RESP_ERR_NOT_COORDINATOR,
                                       RD_KAFKA_RESP_ERR_OUT_OF_ORDER_SEQUENCE_NUMBER,
                                       RD_KAFKA_RESP_ERR_UNKNOWN_PRODUCER_ID};

bool IsPassing(rd_kafka_resp_err_t code) {
  return std::ranges::find(kPassingErrors, code) != kPassingErrors.end();
}

// Earlier releases send a wrong nonce, which Kafka 4 takes for a wrong password.
std::string LoginRemedy() {
  constexpr int kFirstWithSoundScram = 0x02060100;
  std::string remedy =
      "correct security.protocol and the sasl and ssl lines of the client properties";
  if (rd_kafka_version() < kFirstWithSoundScram) {
    remedy += fmt::format("; SCRAM on Kafka 4 needs librdkafka 2.6.1, and this is {}",
                          rd_kafka_version_str());
  }
  return remedy;
}

std::pair<ErrorCode, std::string> KindAndRemedy(rd_kafka_resp_err_t code) {
  if (IsPassing(code)) {
    return {ErrorCode::kUnavailable, "check that the brokers run, and can be reached from here"};
  }
  switch (code) {
    case RD_KAFKA_RESP_ERR__AUTHENTICATION:
    case RD_KAFKA_RESP_ERR__SSL:
    case RD_KAFKA_RESP_ERR_SASL_AUTHENTICATION_FAILED:
    case RD_KAFKA_RESP_ERR_UNSUPPORTED_SASL_MECHANISM:
      return {ErrorCode::kLoginRefused, LoginRemedy()};
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED:
      return {ErrorCode::kPermissionDenied, "allow it in the cluster's ACLs"};
    case RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC:
    case RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION:
    case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART:
      return {ErrorCode::kNotFound, "create the topic"};
    case RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE:
    case RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE:
      return {ErrorCode::kRowRefused,
              "raise the topic's max.message.bytes, and the client property message.max.bytes"};
    default:
      return {ErrorCode::kDatabase, "see the brokers' logs"};
  }
}

void SetProperty(rd_kafka_conf_t* conf, const Property& property) {
  ReasonBuffer reason{};
  const rd_kafka_conf_res_t result = rd_kafka_conf_set(
      conf, property.name.c_str(), property.value.c_str(), reason.data(), reason.size());
  if (result == RD_KAFKA_CONF_OK) {
    return;
  }
  // An unknown name may be the rest of a password from the line before. No secret is ever invalid.
  throw Error(ErrorCode::kInvalidInput,
              result == RD_KAFKA_CONF_UNKNOWN ? "librdkafka has no such property" : reason.data(),
              "use the names and values of librdkafka, which `kcat -X list` shows", property.where);
}

std::string GetProperty(const rd_kafka_conf_t* conf, const std::string& name) {
  ReasonBuffer value{};
  std::size_t size = value.size();
  rd_kafka_conf_get(conf, name.c_str(), value.data(), &size);
  return value.data();
}

// Reading the values back sees through the several names and spellings that a property may have.
void SetUserProperty(rd_kafka_conf_t* conf, const Property& property,
                     const std::vector<Property>& required) {
  const Handle<rd_kafka_conf_t> before(rd_kafka_conf_dup(conf));
  SetProperty(conf, property);
  for (const Property& fixed : required) {
    if (GetProperty(conf, fixed.name) != GetProperty(before.get(), fixed.name)) {
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("Trailgate needs {}={} to lose nothing", fixed.name, fixed.value),
                  "remove this line", property.where);
    }
  }
}

}  // namespace

void HandleDeleter::operator()(rd_kafka_t* client) const {
  if (rd_kafka_type(client) == RD_KAFKA_PRODUCER) {
    rd_kafka_purge(client, RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
  }
  // Leaving a group waits for the brokers, so it is left to those who have joined one.
  rd_kafka_destroy_flags(client, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

Client::Client(const Url& url, ClientOptions options)
    : brokers_(url.brokers), options_(std::move(options)) {
  const bool produces = options_.role == Role::kProducer;
  std::vector<Property> settings = {{"client.id", "trailgate"},
                                    {"socket.nagle.disable", "true"},
                                    {"socket.keepalive.enable", "true"},
                                    {"reconnect.backoff.max.ms", "2000"}};
  std::vector<Property> required = options_.required;
  required.push_back({"bootstrap.servers", brokers_});
  if (produces) {
    required.push_back({"acks", "all"});
    required.push_back({"enable.idempotence", "true"});
    required.push_back({"message.timeout.ms", "0"});
  }
  settings.insert(settings.end(), options_.defaults.begin(), options_.defaults.end());
  settings.insert(settings.end(), required.begin(), required.end());

  Handle<rd_kafka_conf_t> conf(rd_kafka_conf_new());
  SetCallbacks(conf.get());
  for (const Property& property : settings) {
    SetProperty(conf.get(), property);
  }
  for (const Property& property : ReadClientProperties(url)) {
    SetUserProperty(conf.get(), property, required);
  }
  ReasonBuffer reason{};
  handle_.reset(rd_kafka_new(produces ? RD_KAFKA_PRODUCER : RD_KAFKA_CONSUMER, conf.get(),
                             reason.data(), reason.size()));
  if (!handle_) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("cannot set up a client of kafka://{}: {}", brokers_, reason.data()),
                "correct the client properties", url.where);
  }
  // The client owns it now.
  [[maybe_unused]] const rd_kafka_conf_t* const adopted = conf.release();
}

void Client::SetCallbacks(rd_kafka_conf_t* conf) {
  rd_kafka_conf_set_opaque(conf, this);
  rd_kafka_conf_set_log_cb(
      conf, [](const rd_kafka_t* handle, int level, const char* /*facility*/, const char* text) {
        if (handle != nullptr && level <= LOG_ERR) {
          Client& client = *static_cast<Client*>(rd_kafka_opaque(handle));
          const std::scoped_lock lock(client.complaint_mutex_);
          client.complaint_ = OnOneLine(text);
        }
      });
  rd_kafka_conf_set_error_cb(
      conf, [](rd_kafka_t* /*handle*/, int number, const char* reason, void* self) {
        Client& client = *static_cast<Client*>(self);
        const auto [kind, remedy] = KindAndRemedy(static_cast<rd_kafka_resp_err_t>(number));
        // A broker that goes down in mid-handshake is reported as a failure of TLS or SASL too.
        const std::string text = OnOneLine(reason);
        const std::string words = LowerCase(text);
        const bool is_outage = words.find("disconnected") != std::string::npos ||
                               words.find("broker transport failure") != std::string::npos ||
                               words.find("unexpected eof") != std::string::npos ||
                               words.find("timed out") != std::string::npos;
        if (kind == ErrorCode::kLoginRefused && !is_outage) {
          client.refusal_.emplace(
              kind, fmt::format("cannot log in to kafka://{}: {}", client.brokers_, text), remedy);
        }
      });
  if (options_.on_delivery) {
    rd_kafka_conf_set_dr_msg_cb(
        conf, [](rd_kafka_t* /*handle*/, const rd_kafka_message_t* message, void* self) {
          static_cast<Client*>(self)->options_.on_delivery(*message);
        });
  }
  if (options_.on_rebalance) {
    rd_kafka_conf_set_rebalance_cb(
        conf, [](rd_kafka_t* handle, rd_kafka_resp_err_t event,
                 rd_kafka_topic_partition_list_t* partitions, void* self) {
          static_cast<Client*>(self)->options_.on_rebalance(handle, event, partitions);
        });
  }
}

std::string Client::Setting(const std::string& name) const {
  return GetProperty(rd_kafka_conf(Get()), name);
}

Handle<rd_kafka_topic_t> Client::OpenTopic(const std::string& name) const {
  CheckTopicName(name);
  Handle<rd_kafka_topic_t> topic(rd_kafka_topic_new(Get(), name.c_str(), nullptr));
  if (!topic) {
    throw Failure(rd_kafka_last_error(), fmt::format("open topic {}", name));
  }
  return topic;
}

int Client::CountPartitions(const std::string& topic) {
  const Handle<rd_kafka_topic_t> opened = OpenTopic(topic);
  int count = 0;
  const rd_kafka_resp_err_t code = Ask([&](int timeout_ms) {
    const rd_kafka_metadata_t* answer = nullptr;
    const rd_kafka_resp_err_t sent = rd_kafka_metadata(Get(), 0, opened.get(), &answer, timeout_ms);
    if (sent != RD_KAFKA_RESP_ERR_NO_ERROR) {
      return sent;
    }
    const Handle<const rd_kafka_metadata_t> metadata(answer);
    if (metadata->topic_cnt == 0) {
      return RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
    }
    count = metadata->topics->partition_cnt;
    return metadata->topics->err;
  });
  if (code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) {
    return 0;
  }
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) {
    throw Failure(code, fmt::format("look up topic {}", topic));
  }
  return count;
}

int Client::AwaitPartitions(const std::string& topic) {
  const Deadline deadline(kTimeForTopicToAppear);
  int count = CountPartitions(topic);
  while (count == 0 && !deadline.Passed()) {
    Sleep(Milliseconds(100));
    count = CountPartitions(topic);
  }
  return count;
}

void Client::CheckReachable() {
  const rd_kafka_resp_err_t code = Ask([&](int timeout_ms) {
    const rd_kafka_metadata_t* answer = nullptr;
    const rd_kafka_resp_err_t sent = rd_kafka_metadata(Get(), 0, nullptr, &answer, timeout_ms);
    const Handle<const rd_kafka_metadata_t> metadata(answer);
    return sent;
  });
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) {
    throw Failure(code, "reach a broker");
  }
}

// NOLINTNEXTLINE(readability-make-member-function-const): its callbacks change the client
rd_kafka_resp_err_t Client::Ask(const std::function<rd_kafka_resp_err_t(int)>& call) {
  rd_kafka_resp_err_t code = RD_KAFKA_RESP_ERR_NO_ERROR;
  for (const int timeout_ms : kAskTimeoutsMs) {
    const Deadline next_try{Milliseconds(timeout_ms)};
    code = call(timeout_ms);
    if (!IsPassing(code)) {
      break;
    }
    rd_kafka_poll(Get(), 0);
    ThrowIfFailed();
    ThrowIfStopRequested();
    while (!next_try.Passed()) {
      Sleep(Milliseconds(50));
    }
  }
  return code;
}

void Client::ThrowIfFailed() const {
  if (refusal_) {
    throw Error(*refusal_);
  }
  const rd_kafka_resp_err_t fatal = rd_kafka_fatal_error(Get(), nullptr, 0);
  if (fatal != RD_KAFKA_RESP_ERR_NO_ERROR) {
    throw Failure(fatal, "go on");
  }
}

Error Client::Failure(rd_kafka_resp_err_t code, std::string_view action) const {
  const auto [kind, remedy] = KindAndRemedy(code);
  std::string cause =
      fmt::format("cannot {} at kafka://{}: {}", action, brokers_, rd_kafka_err2str(code));
  const std::scoped_lock lock(complaint_mutex_);
  if (kind == ErrorCode::kUnavailable && !complaint_.empty()) {
    cause += fmt::format(" ({})", complaint_);
  }
  return {kind, cause, remedy};
}

}  // namespace trailgate::kafka
