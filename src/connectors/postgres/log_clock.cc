#include "connectors/postgres/log_clock.h"

#include <algorithm>

namespace trailgate::postgres {
namespace {

constexpr Lsn kLogPageBytes = 8192;

}  // namespace

void LogClock::Ask() {
  const Result result = connection_.Execute(
      "SELECT (date_part('epoch', now()) * 1e6)::int8 AS time, pg_current_wal_flush_lsn() AS lsn");
  const Lsn log_end = ParseLsn(result.First().Text("lsn"));
  // The server writes out the whole pages of an open transaction, and the rest some seconds later.
  latest_ = {.log_end = log_end,
             .time = Timestamp(std::chrono::microseconds(result.First().Integer("time"))),
             .is_torn = log_end == latest_.log_end && log_end % kLogPageBytes == 0};
  if (!oldest_unreached_) {
    oldest_unreached_ = latest_;
  }
}

Timestamp LogClock::CompleteAt(Lsn position) {
  if (latest_.IsReachedAt(position)) {
    complete_at_ = std::max(complete_at_, latest_.time);
    oldest_unreached_.reset();
  } else if (oldest_unreached_ && oldest_unreached_->IsReachedAt(position)) {
    complete_at_ = std::max(complete_at_, oldest_unreached_->time);
    oldest_unreached_ = latest_;
  }
  return complete_at_;
}

bool LogClock::Reading::IsReachedAt(Lsn position) const {
  return position + (is_torn ? kLogPageBytes : 0) >= log_end;
}

}  // namespace trailgate::postgres
