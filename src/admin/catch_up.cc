#include "admin/catch_up.h"

#include <fmt/core.h>

#include "admin/start_commands.h"
#include "base/stop.h"
#include "connectors/trails.h"
#include "home/control.h"
#include "home/pause.h"
#include "home/requests.h"
#include "home/status_file.h"

namespace trailgate {
namespace {

constexpr Milliseconds kMeanwhileInterval{200};
constexpr Milliseconds kProgressPoll{5};

[[noreturn]] void ThrowEndedEarly(const std::string& name) {
  ThrowIfAbended(name);
  throw Error(ErrorCode::kUnavailable, fmt::format("{} was stopped before it had caught up", name),
              "run the same command again");
}

}  // namespace

void ThrowIfAbended(const std::string& name) {
  const Status status = ReadStatus(name);
  if (status.state != RunState::kAbended || status.dismissed) {
    return;
  }
  const Error cause = ErrorFromText(status.detail);
  const std::string remedy = cause.Remedy().empty() ? "" : cause.Remedy() + "; then ";
  throw Error(cause.Code(), fmt::format("{} abended: {}", name, cause.Cause()),
              remedy + "run the same command again");
}

void CatchUpExtract(const std::string& name, const std::function<void()>& meanwhile) {
  while (AwaitStart(name).state == RunState::kStarting) {
    meanwhile();
    Sleep(kMeanwhileInterval);
  }
  std::optional<ControlCall> call = ControlCall::Send(name, kCatchUpRequest);
  std::optional<std::string> reply;
  while (call && !(reply = call->AwaitReply(kMeanwhileInterval))) {
    meanwhile();
  }
  if (reply != kDoneReply) {
    // It hangs up a moment before it records why.
    for (const Deadline limit(kMeanwhileInterval); IsAlive(ReadStatus(name)) && !limit.Passed();) {
      Sleep(kProgressPoll);
    }
    ThrowEndedEarly(name);
  }
}

void CatchUpReader(const Group& reader, const std::function<void()>& meanwhile, Log& log) {
  const TrailPosition end = ExtentOfTrail(reader.trail).value_or(TrailExtent()).end;
  for (Status status = ReadStatus(reader.name); status.progress.read < end;
       status = ReadStatus(reader.name)) {
    if (!IsAlive(status)) {
      ThrowEndedEarly(reader.name);
    }
    meanwhile();
    Sleep(kProgressPoll);
  }
  if (reader.kind == GroupKind::kReplicat) {
    // It stands still only when it has committed all that it has read.
    const Pause committed(reader.name, Pause::Then::kGoOn, log);
    ThrowIfAbended(reader.name);
  }
}

}  // namespace trailgate
