#include "home/live_process.h"

#include <fmt/core.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <utility>

#include "base/stop.h"
#include "home/control.h"
#include "home/requests.h"
#include "home/status_file.h"

namespace trailgate {
namespace {

constexpr Milliseconds kEndPoll{20};

}  // namespace

LiveProcess::LiveProcess(std::string_view name, Descriptor handle)
    : name_(name), handle_(std::move(handle)) {}

std::optional<LiveProcess> LiveProcess::Find(std::string_view name) {
  // A run listens before it says that it is alive, and until it says that it is not.
  const Status status = ReadStatus(name);
  const std::optional<ControlCall> call = ControlCall::Send(name, kStatusRequest);
  if (!call && IsAlive(status) && IsAlive(ReadStatus(name))) {
    throw Error(ErrorCode::kUnavailable,
                fmt::format("{} is running, but its socket in dirpcs is gone", name),
                fmt::format("send SIGTERM to process {}", status.pid));
  }
  if (!call) {
    return std::nullopt;
  }
  Descriptor handle(static_cast<int>(syscall(SYS_pidfd_open, call->Listener(), 0)));
  if (handle.Get() < 0 && errno == ESRCH) {
    return std::nullopt;
  }
  return LiveProcess(name, std::move(handle));
}

void LiveProcess::Kill() const {
  if (syscall(SYS_pidfd_send_signal, handle_.Get(), SIGKILL, nullptr, 0) != 0 && errno != ESRCH) {
    throw Error(ErrorCode::kPermissionDenied,
                fmt::format("the process of {} cannot be signalled from here", name_),
                fmt::format("use STOP {} !, or run KILL as its user and in its container", name_));
  }
}

bool LiveProcess::AwaitEnd(Milliseconds patience) const {
  for (const Deadline deadline(patience); !deadline.Passed();) {
    if (WaitUntilReady(handle_.Get(), WaitFor::kInput, kEndPoll)) {
      return true;
    }
    if (handle_.Get() < 0 && !IsAlive(ReadStatus(name_))) {
      return true;
    }
  }
  return false;
}

}  // namespace trailgate
