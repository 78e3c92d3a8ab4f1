#include "connectors/mysql/waiting.h"

#include <poll.h>

#include <cerrno>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/stop.h"

namespace trailgate::mysql {
namespace {

// For calls that are made on the raw handle.
constexpr Milliseconds kPlainPatience{30'000};

thread_local Waiting* innermost_waiting = nullptr;

}  // namespace

Waiting::Waiting(Rules rules)
    : rules_(std::move(rules)), outer_(std::exchange(innermost_waiting, this)) {}

Waiting::~Waiting() {
  innermost_waiting = outer_;
}

int Waiting::Wait(int fd, char for_input, int /*library_timeout*/) noexcept {
  std::optional<Waiting> plain;
  if (innermost_waiting == nullptr) {
    plain.emplace(Rules{.patience = kPlainPatience});
  }
  Waiting& waiting = *innermost_waiting;
  try {
    while (!waiting.WaitOnce(fd, for_input != 0)) {
      if (!waiting.rules_.is_worth_more || !waiting.rules_.is_worth_more()) {
        waiting.ran_out_ = true;
        errno = ETIMEDOUT;
        return 0;
      }
    }
    return 1;
  } catch (const Error&) {
    // Nothing can be thrown through the library. Its caller finds the stop request for itself.
    errno = ECANCELED;
    return -1;
  }
}

bool Waiting::WaitOnce(int fd, bool for_input) const {
  if (!rules_.obeys_stop) {
    pollfd watched = {fd, for_input ? short{POLLIN} : short{POLLOUT}, 0};
    return poll(&watched, 1, static_cast<int>(rules_.patience.count())) > 0;
  }
  const bool for_room = !for_input || (rules_.lacks_room && rules_.lacks_room());
  const Deadline end(rules_.patience);
  // A signal may cut a wait short.
  while (!WaitUntilReady(fd, for_room ? WaitFor::kRoom : WaitFor::kInput, rules_.patience)) {
    if (end.Passed()) {
      return false;
    }
  }
  return true;
}

}  // namespace trailgate::mysql
