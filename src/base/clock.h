#pragma once

#include <chrono>

namespace trailgate {

using SteadyClock = std::chrono::steady_clock;
using Milliseconds = std::chrono::milliseconds;

// An instant, the same in every time zone.
using Timestamp = std::chrono::sys_time<std::chrono::microseconds>;

[[nodiscard]] inline Timestamp Now() {
  return std::chrono::time_point_cast<std::chrono::microseconds>(std::chrono::system_clock::now());
}

// A moment that is waited for. A default one has already passed.
class Deadline {
 public:
  Deadline() = default;
  explicit Deadline(SteadyClock::duration from_now) : at_(SteadyClock::now() + from_now) {}

  [[nodiscard]] bool Passed() const { return SteadyClock::now() >= at_; }

 private:
  SteadyClock::time_point at_;
};

}  // namespace trailgate
