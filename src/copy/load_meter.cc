#include "copy/load_meter.h"

#include <algorithm>

#include "base/stop.h"

namespace trailgate {
namespace {

// Time that was spent copying counts towards the pace, up to this much.
constexpr Milliseconds kMostCredit{250};
constexpr Milliseconds kCancelPoll{50};

}  // namespace

void LoadMeter::Count(std::size_t table, std::uint64_t rows, std::uint64_t bytes) {
  std::unique_lock lock(mutex_);
  tables_[table].rows += rows;
  tables_[table].bytes += bytes;
  if (rate_) {
    const std::chrono::duration<double> cost(static_cast<double>(bytes) /
                                             static_cast<double>(*rate_));
    paid_at_ = std::max(paid_at_, SteadyClock::now() - kMostCredit) +
               std::chrono::duration_cast<SteadyClock::duration>(cost);
  }
  const SteadyClock::time_point due = paid_at_;
  lock.unlock();
  while (!is_cancelled_ && SteadyClock::now() < due) {
    Sleep(std::min(std::chrono::ceil<Milliseconds>(due - SteadyClock::now()), kCancelPoll));
  }
  ThrowIfStopRequested();
  if (is_cancelled_) {
    throw Error(ErrorCode::kStopped, "the load was given up");
  }
}

void LoadMeter::Restart(std::size_t table) {
  const std::scoped_lock lock(mutex_);
  tables_[table].rows = 0;
  tables_[table].bytes = 0;
}

void LoadMeter::Expect(std::size_t table, std::uint64_t rows) {
  const std::scoped_lock lock(mutex_);
  tables_[table].expected_rows = rows;
}

void LoadMeter::Enter(std::size_t table, LoadProgress::Phase phase) {
  const std::scoped_lock lock(mutex_);
  tables_[table].phase = phase;
}

std::vector<LoadProgress> LoadMeter::Tables() const {
  const std::scoped_lock lock(mutex_);
  return tables_;
}

}  // namespace trailgate
