#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>

#include "connectors/postgres/connection.h"

namespace trailgate::postgres {

// Ends a snapshot's reading sessions when another statement waits for one of their locks, since
// all later statements on that table would wait behind it.
class RightOfWay {
 public:
  // Uses `connection` from a thread of its own, for as long as it lives.
  explicit RightOfWay(Connection& connection);

  // By their process ids.
  void Watch(int session);
  void Forget(int session);

  // Throws SnapshotTooOld if that is why the session has ended.
  void ExplainEnd(int session);

 private:
  void KeepLooking(const std::stop_token& stop);

  Connection& connection_;
  std::mutex mutex_;
  std::condition_variable_any never_;
  std::set<int> sessions_;
  std::set<int> ended_;
  std::jthread thread_;
};

}  // namespace trailgate::postgres
