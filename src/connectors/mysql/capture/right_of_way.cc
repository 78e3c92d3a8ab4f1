#include "connectors/mysql/capture/right_of_way.h"

#include <fmt/core.h>
#include <mysqld_error.h>

#include "db/snapshot.h"

namespace trailgate::mysql {
namespace {

constexpr Milliseconds kQueueLookInterval{500};

// Seeing other sessions takes a right that the login may lack, so this joins the queue itself.
bool HasQueue(Connection& connection, const TableName& table) {
  const Result result = connection.Try(
      fmt::format("SET lock_wait_timeout = 1; SELECT 1 FROM {} LIMIT 0", Identifier(table)));
  return result.Failed() && result.Why().number == ER_LOCK_WAIT_TIMEOUT;
}

}  // namespace

RightOfWay::RightOfWay(const Connection& reader)
    : address_(reader.Address()),
      session_(mysql_thread_id(reader.Raw())),
      thread_([this](const std::stop_token& stop) { KeepLooking(stop); }) {}

void RightOfWay::StartWatching(const TableName& table) {
  const std::scoped_lock lock(mutex_);
  table_ = table;
  ++turn_;
}

void RightOfWay::StopWatching() {
  const std::scoped_lock lock(mutex_);
  table_.reset();
  ++turn_;
}

void RightOfWay::ExplainEnd() {
  const std::scoped_lock lock(mutex_);
  if (has_given_way_) {
    throw SnapshotTooOld("the read gave way to a statement that was waiting for its table");
  }
}

void RightOfWay::KeepLooking(const std::stop_token& stop) try {
  std::optional<Connection> connection;
  std::unique_lock lock(mutex_);
  const auto is_over = [&] { return stop.stop_requested(); };
  while (!never_.wait_for(lock, stop, kQueueLookInterval, is_over)) {
    if (!table_) {
      continue;
    }
    const TableName table = *table_;
    const std::uint64_t turn = turn_;
    lock.unlock();
    if (!connection) {
      connection.emplace(address_);
    }
    const bool has_queue = HasQueue(*connection, table);
    lock.lock();
    // Ending only its query would leave its transaction with the lock.
    if (has_queue && turn == turn_) {
      has_given_way_ = true;
      connection->Execute(fmt::format("KILL {}", session_));
      return;
    }
  }
} catch (const Error&) {
  return;  // the reader meets the same stop, or the same lost server
}

}  // namespace trailgate::mysql
