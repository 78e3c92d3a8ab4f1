#include "admin/sync/follow.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <future>

#include "admin/start_commands.h"
#include "admin/sync/request.h"
#include "base/stop.h"
#include "home/control.h"
#include "home/pause.h"
#include "home/requests.h"
#include "home/status_file.h"
#include "process/run_group.h"
#include "trail/trail_files.h"

namespace trailgate {
namespace {

constexpr Milliseconds kLookInterval{200};
constexpr Milliseconds kProgressPoll{5};

// Returns whether either is running.
bool ShowBothGroups(SyncView& view) {
  const std::array<GroupStatus, 2> groups = {{
      {GroupKind::kExtract, kSyncExtract, ReadStatus(kSyncExtract)},
      {GroupKind::kReplicat, kSyncReplicat, ReadStatus(kSyncReplicat)},
  }};
  view.ShowGroups(groups);
  return std::ranges::any_of(groups, IsAlive, &GroupStatus::status);
}

[[noreturn]] void ThrowEndedEarly(const std::string& name) {
  ThrowIfAbended(name);
  throw Error(ErrorCode::kUnavailable, fmt::format("{} was stopped before it had caught up", name),
              "run the same command again");
}

// A Replicat that finds no Extract running would settle for the trail as it is.
void CatchUpExtract(SyncView& view) {
  while (AwaitStart(kSyncExtract).state == RunState::kStarting) {
    ShowBothGroups(view);
    Sleep(kLookInterval);
  }
  std::optional<ControlCall> call = ControlCall::Send(kSyncExtract, kCatchUpRequest);
  std::optional<std::string> reply;
  while (call && !(reply = call->AwaitReply(kLookInterval))) {
    ShowBothGroups(view);
  }
  if (reply != kDoneReply) {
    // It hangs up a moment before it records why.
    for (const Deadline limit(kLookInterval);
         IsAlive(ReadStatus(kSyncExtract)) && !limit.Passed();) {
      Sleep(kProgressPoll);
    }
    ThrowEndedEarly(kSyncExtract);
  }
}

void AwaitRunningReplicat(const Feed& feed, SyncView& view) {
  const TrailPosition end = FindTrailExtent(feed.replicat.group.trail).value_or(TrailExtent()).end;
  for (Status status = ReadStatus(kSyncReplicat); status.progress.read < end;
       status = ReadStatus(kSyncReplicat)) {
    if (!IsAlive(status)) {
      ThrowEndedEarly(kSyncReplicat);
    }
    ShowBothGroups(view);
    Sleep(kProgressPoll);
  }
  // It stands still only when it has committed all that it has read.
  const Pause committed(kSyncReplicat, Pause::Then::kGoOn, view);
  ThrowIfAbended(kSyncReplicat);
}

// Only its own result tells a run that has caught up from one that was stopped.
void RunReplicatHere(SyncView& view) {
  std::future<void> run =
      std::async(std::launch::async, [] { RunGroup(kSyncReplicat, {.until_caught_up = true}); });
  while (run.wait_for(kLookInterval) != std::future_status::ready) {
    ShowBothGroups(view);
  }
  try {
    run.get();
  } catch (const Error&) {
    ThrowIfAbended(kSyncExtract);
    throw;
  }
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

void FollowGroups(GroupWarnings& warnings, SyncView& view) {
  for (bool running = true; running; Sleep(kLookInterval)) {
    warnings.PassOn(view);
    running = ShowBothGroups(view);
    ThrowIfAbended(kSyncExtract);
    ThrowIfAbended(kSyncReplicat);
  }
}

void CatchUpGroups(const Feed& feed, SyncView& view) {
  CatchUpExtract(view);
  if (IsAlive(ReadStatus(kSyncReplicat))) {
    AwaitRunningReplicat(feed, view);
  } else {
    RunReplicatHere(view);
  }
}

}  // namespace trailgate
