#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

#include "base/clock.h"
#include "copy/loader.h"

namespace trailgate {

// Counts and paces what the threads of a load copy. Tables are numbered as in the plan.
class LoadMeter {
 public:
  LoadMeter(std::vector<LoadProgress> tables, std::optional<std::uint64_t> most_bytes_per_second)
      : tables_(std::move(tables)), rate_(most_bytes_per_second) {}

  // Waits if the load is ahead of its rate. Throws kStopped, also after Cancel().
  void Count(std::size_t table, std::uint64_t rows, std::uint64_t bytes);

  // Also counts from zero again.
  void Restart(std::size_t table);
  void Expect(std::size_t table, std::uint64_t rows);
  void Enter(std::size_t table, LoadProgress::Phase phase);

  void Cancel() { is_cancelled_ = true; }

  [[nodiscard]] std::vector<LoadProgress> Tables() const;

 private:
  mutable std::mutex mutex_;
  std::vector<LoadProgress> tables_;
  std::optional<std::uint64_t> rate_;
  // When the bytes so far will have been paid for.
  SteadyClock::time_point paid_at_;
  std::atomic<bool> is_cancelled_ = false;
};

}  // namespace trailgate
