#include "process/reconnect.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/stop.h"

namespace trailgate {
namespace {

constexpr Milliseconds kFirstPause{100};
constexpr Milliseconds kLongestPause{5000};
// A session that lasted this long was healthy, so its end starts a new series of pauses.
constexpr std::chrono::seconds kHealthySession{15};
constexpr std::chrono::seconds kRepeatWarningAfter{60};

}  // namespace

void KeepConnected(Log& log, Monitor& monitor,
                   const std::function<bool(const std::function<void()>& connected)>& session) {
  bool has_connected = false;
  Milliseconds pause = kFirstPause;
  std::string last_cause;
  Deadline quiet_until;
  while (true) {
    const Deadline healthy(kHealthySession);
    try {
      if (session([&] { has_connected = true; })) {
        return;
      }
      continue;
    } catch (const Error& error) {
      const bool passing = error.Code() == ErrorCode::kUnavailable ||
                           error.Code() == ErrorCode::kNoSpace ||
                           (error.Code() == ErrorCode::kLoginRefused && has_connected);
      if (!passing) {
        throw;
      }
      monitor.Doing(Activity::kWaiting, error.Cause());
      if (healthy.Passed()) {
        pause = kFirstPause;
      }
      if (error.Cause() != last_cause || quiet_until.Passed()) {
        log.Warning(fmt::format("{}. Retrying; if this lasts, {}.", error.Cause(), error.Remedy()));
        last_cause = error.Cause();
        quiet_until = Deadline(kRepeatWarningAfter);
      }
    }
    Sleep(pause);
    pause = std::min(2 * pause, kLongestPause);
  }
}

}  // namespace trailgate
