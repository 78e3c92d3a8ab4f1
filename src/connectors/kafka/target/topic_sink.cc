#include "connectors/kafka/target/topic_sink.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "connectors/json/envelope.h"
#include "connectors/kafka/target/compaction_watch.h"
#include "connectors/kafka/target/producer.h"
#include "connectors/kafka/target/record_encoder.h"
#include "connectors/kafka/target/transaction_counts.h"

namespace trailgate::kafka {
namespace {

constexpr std::size_t kRunBytes = std::size_t{256} << 10;

// Another thread has made the records, and each one's place depends on the one before. GCC drops
// a call that only prefetches, unless it is inlined.
[[gnu::always_inline]] inline void PrefetchLaterRecord(std::string_view bytes) {
  constexpr std::size_t kAheadBytes = 2048;
  constexpr std::size_t kLineBytes = 64;
  constexpr std::size_t kUsualLines = 4;
  for (std::size_t line = 0; line < kUsualLines; ++line) {
    __builtin_prefetch(&bytes[std::min(kAheadBytes + (line * kLineBytes), bytes.size() - 1)]);
  }
}

class TopicSink : public publish::Sink {
 public:
  explicit TopicSink(TargetSettings settings)
      : settings_(std::move(settings)), producer_(settings_.url) {}

  std::unique_ptr<ChangeEncoder> EncoderFor(const PublishedTable& table) override {
    const std::string topic = settings_.topic.TopicFor(table.name);
    const TopicRules rules = producer_.RulesOf(topic);
    if (rules.are_denied && !settings_.says_if_compacted) {
      throw Error(
          ErrorCode::kPermissionDenied,
          fmt::format(
              "the login may not ask whether topic {} is compacted; if it is, values could be lost",
              topic),
          "grant it DescribeConfigs on the topic, or add compacted=true or compacted=false to the "
          "URL",
          settings_.url.where);
    }
    if (!rules.is_compacted && !settings_.compacted) {
      compaction_.Add(topic);
    }
    return MakeRecordEncoder(table, rules.is_compacted ? ForCompactedTopic(settings_) : settings_,
                             rules.most_bytes);
  }

  // A transaction's counts may be sent only once its changes have arrived.
  bool SendAhead(const publish::Delivery& delivery) override {
    if (!settings_.format.transactions) {
      SendChanges(delivery);
    }
    return !settings_.format.transactions;
  }

  void Deliver(const publish::Delivery& delivery) override {
    SendChanges(delivery);
    producer_.Flush();
    if (settings_.format.transactions) {
      SendCounts(delivery);
    }
    publish::SavedState state(delivery.key);
    delivery.record(state);
    state.Save();
  }

 private:
  // A topic, and what a table puts into each of its keys there.
  using KeySpace = std::pair<std::string, std::string>;

  void SendChanges(const publish::Delivery& delivery) {
    compaction_.Check(delivery);
    Announce(delivery);
    delivery.messages.ForEach(
        [&](const publish::Contents& contents, std::string_view bytes) { Send(contents, bytes); });
  }

  // What must be remembered even if only some of the messages get out.
  void Announce(const publish::Delivery& delivery) {
    std::map<std::string, int> opened;
    delivery.messages.ForEachContents([&](const publish::Contents& contents) {
      for (const publish::Contents::Table& table : contents.tables) {
        if (!booked_topics_.contains(table.topic)) {
          opened[table.topic] = producer_.Open(table.topic).partitions;
        }
      }
    });
    if (settings_.format.transactions) {
      std::ignore = producer_.Open(settings_.transactions);
    }
    if (opened.empty() && delivery.new_tables.empty()) {
      return;
    }
    publish::SavedState state(delivery.key);
    if (key_spaces_.empty()) {
      for (const TableName& table : state.ReadBook().tables) {
        key_spaces_.emplace(KeySpaceOf(table), table);
      }
    }
    for (const TableName& table : delivery.new_tables) {
      ClaimKeySpace(table);
    }
    state.NoteTables(delivery.new_tables);
    for (const auto& [topic, partitions] : opened) {
      NotePartitions(topic, partitions, state);
    }
    if (state.Exists() && state.BookHasChanged()) {
      state.Save();
    }
    for (const auto& [topic, partitions] : opened) {
      booked_topics_.insert(topic);
    }
  }

  [[nodiscard]] KeySpace KeySpaceOf(const TableName& table) const {
    std::string text =
        settings_.key.IsEmpty() && settings_.format.schemas ? json::FullName(table) : "";
    for (const NameTemplate::Part& part : settings_.key.For(table)) {
      text += part.text;
    }
    return {settings_.topic.TopicFor(table), text};
  }

  // Tables of one name in two schemas can meet in a topic, and so can names that Kafka cannot
  // spell.
  void ClaimKeySpace(const TableName& table) {
    const auto& [space, owner] = *key_spaces_.emplace(KeySpaceOf(table), table).first;
    if (owner != table && (settings_.compacted || producer_.Open(space.first).rules.is_compacted)) {
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("{} and {} share the compacted topic {}, where their rows could have "
                              "the same key",
                              ToString(owner), ToString(table), space.first),
                  "give one of them another TARGET name", settings_.url.where);
    }
  }

  void NotePartitions(const std::string& topic, int partitions, publish::SavedState& state) const {
    const std::map<std::string, int>& known = state.ReadBook().partitions;
    const auto earlier = known.find(topic);
    if (earlier != known.end() && earlier->second == partitions) {
      return;
    }
    if (earlier != known.end() && std::cmp_not_equal(partitions, settings_.partitions)) {
      throw Error(
          ErrorCode::kInvalidInput,
          fmt::format("topic {} had {} partitions and now has {}, so a row's later changes "
                      "could be read before its earlier ones",
                      topic, earlier->second, partitions),
          fmt::format("let its consumers catch up, then add partitions={} to the URL", partitions),
          settings_.url.where);
    }
    state.ChangeBook().partitions[topic] = partitions;
  }

  void Send(const publish::Contents& contents, std::string_view bytes) {
    std::vector<RecordProducer::Topic*> topics;
    topics.reserve(contents.tables.size());
    for (const publish::Contents::Table& table : contents.tables) {
      topics.push_back(&producer_.Open(table.topic));
    }
    while (!bytes.empty()) {
      SendRun(contents, topics, bytes);
    }
  }

  // The library copies a run partition by partition, which is quick while the processor caches it.
  void SendRun(const publish::Contents& contents, std::span<RecordProducer::Topic* const> topics,
               std::string_view& bytes) {
    const std::size_t left_after = bytes.size() - std::min(bytes.size(), kRunBytes);
    while (bytes.size() > left_after) {
      PrefetchLaterRecord(bytes);
      const TopicRecord record = TakeRecord(bytes);
      // A table's rows without a key stay in order by sharing a partition.
      const std::string_view table = contents.tables[record.head.table].name.name;
      producer_.Add(*topics[record.head.table], record, record.key.empty() ? table : record.key);
    }
    producer_.Send();
  }

  // They follow the changes, so whoever reads a count can read all that it counts. One partition
  // keeps them in commit order.
  void SendCounts(const publish::Delivery& delivery) {
    RecordProducer::Topic& topic = producer_.Open(settings_.transactions);
    CountTransactions(delivery, [&](std::string_view key, std::string_view value) {
      producer_.Add(topic, {.key = key, .value = value}, topic.name);
      producer_.Send();
    });
    producer_.Flush();
  }

  TargetSettings settings_;
  RecordProducer producer_;
  CompactionWatch compaction_{producer_};
  // The book has their present numbers of partitions.
  std::set<std::string> booked_topics_;
  std::map<KeySpace, TableName> key_spaces_;
};

}  // namespace

std::unique_ptr<publish::Sink> MakeTopicSink(TargetSettings settings) {
  return std::make_unique<TopicSink>(std::move(settings));
}

}  // namespace trailgate::kafka
