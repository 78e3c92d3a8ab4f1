#include "connectors/postgres/snapshot/right_of_way.h"

#include <fmt/format.h>

#include "db/snapshot.h"

namespace trailgate::postgres {
namespace {

constexpr Milliseconds kWaiterLookInterval{500};

constexpr std::string_view kEndBlockersSql = R"(
  SELECT blocker, pg_terminate_backend(blocker) FROM (
    SELECT DISTINCT unnest(pg_blocking_pids(pid)) AS blocker FROM pg_locks
    WHERE NOT granted AND locktype = 'relation' AND pid <> ALL ($1::int[])) blockers
  WHERE blocker = ANY ($1::int[]))";

}  // namespace

RightOfWay::RightOfWay(Connection& connection)
    : connection_(connection),
      thread_([this](const std::stop_token& stop) { KeepLooking(stop); }) {}

void RightOfWay::Watch(int session) {
  const std::scoped_lock lock(mutex_);
  sessions_.insert(session);
}

void RightOfWay::Forget(int session) {
  const std::scoped_lock lock(mutex_);
  sessions_.erase(session);
}

void RightOfWay::ExplainEnd(int session) {
  const std::scoped_lock lock(mutex_);
  if (ended_.contains(session)) {
    throw SnapshotTooOld("the read gave way to a statement that was waiting for its table");
  }
}

void RightOfWay::KeepLooking(const std::stop_token& stop) try {
  std::unique_lock lock(mutex_);
  const auto is_over = [&] { return stop.stop_requested(); };
  while (!never_.wait_for(lock, stop, kWaiterLookInterval, is_over)) {
    const Result ended = connection_.Execute(std::string(kEndBlockersSql), {ArrayOf(sessions_)});
    for (const ResultRow& row : ended.Rows()) {
      ended_.insert(static_cast<int>(row.Integer("blocker")));
    }
  }
} catch (const Error&) {
  return;  // the readers meet the same stop, or the same lost server
}

}  // namespace trailgate::postgres
