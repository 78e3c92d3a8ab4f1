#include "connectors/kafka/target/transaction_counts.h"

#include <map>
#include <nlohmann/json.hpp>

#include "connectors/json/envelope.h"

namespace trailgate::kafka {

void CountTransactions(
    const publish::Delivery& delivery,
    const std::function<void(std::string_view key, std::string_view value)>& take) {
  BeginRecord transaction;
  std::map<TableName, std::uint64_t> counts;
  const auto finish = [&](bool is_whole) {
    if (counts.empty()) {
      return;
    }
    nlohmann::ordered_json tables;
    std::uint64_t total = 0;
    for (const auto& [table, count] : std::exchange(counts, {})) {
      tables.push_back({{"data_collection", json::FullName(table)}, {"event_count", count}});
      total += count;
    }
    const std::string id =
        std::to_string(transaction.transaction_id) + ':' + std::to_string(transaction.csn);
    const auto committed = std::chrono::floor<Milliseconds>(transaction.commit_time);
    const nlohmann::ordered_json value = {{"status", is_whole ? "END" : "PART"},
                                          {"id", id},
                                          {"ts_ms", committed.time_since_epoch().count()},
                                          {"event_count", total},
                                          {"data_collections", tables}};
    take(nlohmann::ordered_json{{"id", id}}.dump(), value.dump());
  };
  delivery.messages.ForEachContents([&](const publish::Contents& contents) {
    for (const publish::Contents::Share& share : contents.shares) {
      if (share.transaction.csn != transaction.csn) {
        finish(true);
      }
      transaction = share.transaction;
      counts[contents.tables[share.table].name] += share.messages;
    }
  });
  finish(delivery.is_whole);
}

}  // namespace trailgate::kafka
