#include "home/pause.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <tuple>

#include "base/stop.h"
#include "home/layout.h"
#include "home/monitor.h"
#include "home/requests.h"

namespace trailgate {
namespace {

constexpr Milliseconds kPausePoll{10};
constexpr std::chrono::seconds kQuietWait{5};
// A group answers only between transactions.
constexpr std::chrono::hours kReloadPatience{24};

}  // namespace

File OpenPauseLock(std::string_view replicat) {
  return {WithFolder(GroupPath(kProcessFolder, replicat, ".pause")), O_RDWR | O_CREAT};
}

Pause::Pause(std::string_view replicat, Then then, Log& log, std::optional<Milliseconds> patience)
    : replicat_(replicat), log_(log), patience_(patience), lock_(OpenPauseLock(replicat)) {
  const auto has_lock = [&] {
    if (lock_.TryLock()) {
      return true;
    }
    Sleep(kPausePoll);
    return false;
  };
  WaitUntil(has_lock, "be let go by another command");
  const std::string_view request = then == Then::kReload ? kPauseForChangeRequest : kPauseRequest;
  // One that ends without an answer may have been replaced by one that is waiting for the lock.
  do {
    call_ = ControlCall::Send(replicat_, request);
  } while (call_ && !Await(*call_, "finish its transaction"));
}

bool Pause::RunTo(Csn csn) {
  if (!call_) {
    return false;
  }
  std::optional<ControlCall> call =
      ControlCall::Send(replicat_, fmt::format("{}{}", kRunToRequest, csn));
  return call && Await(*call, fmt::format("reach CSN {}", csn));
}

bool Pause::Await(ControlCall& call, std::string_view purpose) const {
  std::optional<std::string> reply;
  WaitUntil([&] { return (reply = call.AwaitReply(kPausePoll)).has_value(); }, purpose);
  return reply == kDoneReply;
}

void Pause::WaitUntil(const std::function<bool()>& is_done, std::string_view purpose) const {
  const Deadline limit(patience_.value_or(Milliseconds(0)));
  std::optional<Deadline> quiet(kQuietWait);
  while (!is_done()) {
    if (patience_ && limit.Passed()) {
      throw Error(ErrorCode::kUnavailable,
                  fmt::format("REPLICAT {} did not {} in {} seconds", replicat_, purpose,
                              patience_->count() / 1000),
                  fmt::format("see what it is doing with INFO {}, and try again", replicat_));
    }
    if (quiet && quiet->Passed()) {
      log_.Info(fmt::format("Waiting for REPLICAT {} to {}.", replicat_, purpose));
      quiet.reset();
    }
  }
}

void ReloadTables(std::string_view group) {
  std::ignore = Ask(group, kReloadRequest, kReloadPatience);
}

}  // namespace trailgate
