#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <thread>

#include "connectors/mysql/connection.h"

namespace trailgate::mysql {

// Ends a reading session when another statement waits to alter its table, since all later
// statements on that table would wait behind it.
class RightOfWay {
 public:
  explicit RightOfWay(const Connection& reader);

  void StartWatching(const TableName& table);
  void StopWatching();

  // Throws SnapshotTooOld if that is why the session has ended.
  void ExplainEnd();

 private:
  void KeepLooking(const std::stop_token& stop);

  DatabaseAddress address_;
  std::uint64_t session_;
  std::mutex mutex_;
  std::condition_variable_any never_;
  std::optional<TableName> table_;
  // Tells one read from the next.
  std::uint64_t turn_ = 0;
  bool has_given_way_ = false;
  std::jthread thread_;
};

}  // namespace trailgate::mysql
