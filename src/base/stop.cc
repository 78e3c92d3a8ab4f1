#include "base/stop.h"

#include <poll.h>
#include <sys/eventfd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>

#include "base/error.h"

namespace trailgate {
namespace {

std::atomic<bool> stop_requested = false;
std::atomic<bool> was_terminated = false;

// No wait reads it, so that it stays ready for every later poll.
std::atomic<int> stop_event = -1;

void OnStopSignal(int signal) {
  const int saved_errno = errno;
  if (signal == SIGTERM) {
    was_terminated = true;
  }
  RequestStop();
  errno = saved_errno;
}

}  // namespace

void StopOnSignals() {
  stop_event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (stop_event < 0) {
    throw SystemError("create", "an event for signals");
  }
  struct sigaction action = {};
  action.sa_handler = OnStopSignal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGTERM, &action, nullptr);
  sigaction(SIGINT, &action, nullptr);

  // A closed pipe or a file size limit should be an error that we report, not a sudden death.
  action.sa_handler = SIG_IGN;
  sigaction(SIGPIPE, &action, nullptr);
  sigaction(SIGXFSZ, &action, nullptr);
}

void RequestStop() {
  stop_requested = true;
  eventfd_write(stop_event, 1);
}

void ForgetStopRequest() {
  stop_requested = false;
  eventfd_t count = 0;
  eventfd_read(stop_event, &count);
}

bool StopRequested() {
  return stop_requested;
}

bool WasTerminated() {
  return was_terminated;
}

void ThrowIfStopRequested() {
  if (StopRequested()) {
    throw Error(ErrorCode::kStopped, "stopped on request");
  }
}

bool WaitUntilReady(int fd, WaitFor what, Milliseconds timeout) {
  std::array<pollfd, 2> watched = {{{fd, POLLIN, 0}, {stop_event, POLLIN, 0}}};
  if (what != WaitFor::kInput) {
    watched[0].events = what == WaitFor::kRoom ? POLLOUT : POLLIN | POLLOUT;
  }
  if (poll(watched.data(), watched.size(), static_cast<int>(timeout.count())) < 0 &&
      errno != EINTR) {
    throw SystemError("wait for", "input");
  }
  ThrowIfStopRequested();
  return watched[0].revents != 0;
}

void Sleep(Milliseconds duration) {
  WaitUntilReady(-1, WaitFor::kInput, duration);
}

}  // namespace trailgate
