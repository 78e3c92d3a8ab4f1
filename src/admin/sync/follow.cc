#include "admin/sync/follow.h"

#include <algorithm>
#include <array>
#include <future>

#include "admin/catch_up.h"
#include "admin/sync/request.h"
#include "base/stop.h"
#include "copy/new_table_loader.h"
#include "home/status_file.h"
#include "process/run_group.h"

namespace trailgate {
namespace {

constexpr Milliseconds kLookInterval{200};

// Returns whether either is running.
bool ShowBothGroups(SyncView& view) {
  const std::array<GroupStatus, 2> groups = {{
      {GroupKind::kExtract, kSyncExtract, ReadStatus(kSyncExtract)},
      {GroupKind::kReplicat, kSyncReplicat, ReadStatus(kSyncReplicat)},
  }};
  view.ShowGroups(groups);
  return std::ranges::any_of(groups, IsAlive, &GroupStatus::status);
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

void FollowGroups(GroupWarnings& warnings, SyncView& view) {
  for (bool running = true; running; Sleep(kLookInterval)) {
    warnings.PassOn(view);
    running = ShowBothGroups(view);
    ThrowIfAbended(kSyncExtract);
    ThrowIfAbended(kSyncReplicat);
  }
}

void CatchUpGroups(const Feed& feed, SyncView& view) {
  const auto show = [&] { ShowBothGroups(view); };
  // A Replicat that finds no Extract running would settle for the trail as it is.
  CatchUpExtract(kSyncExtract, show);
  if (IsAlive(ReadStatus(kSyncReplicat))) {
    CatchUpReader(feed.replicat.group, show, view);
    // It would come to these in its own time, and tell nobody of a failure.
    for (NewTableLoader loader(feed.replicat, view); !loader.HasLoadedAll();) {
      Sleep(kLookInterval);
    }
    ThrowIfAbended(kSyncReplicat);
  } else {
    RunReplicatHere(view);
  }
}

}  // namespace trailgate
