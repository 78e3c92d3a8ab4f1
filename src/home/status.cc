#include "home/status.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <tuple>

#include "home/group.h"
#include "home/layout.h"
#include "home/status_file.h"

namespace trailgate {
namespace {

// Clocks of two hosts may disagree, and one may be set back.
std::chrono::seconds AgeOf(Timestamp time, Timestamp now) {
  if (time == Timestamp() || time > now) {
    return {};
  }
  return std::chrono::duration_cast<std::chrono::seconds>(now - time);
}

}  // namespace

std::string_view ToString(RunState state) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"STOPPED", "STARTING", "RUNNING", "ABENDED"});
  return kNames.at(static_cast<std::size_t>(state));
}

bool IsAlive(const Status& status) {
  return status.state == RunState::kStarting || status.state == RunState::kRunning;
}

std::chrono::seconds LagOf(const Status& status, Timestamp now) {
  const Timestamp known = status.progress.source_time;
  return AgeOf(known == Timestamp() ? status.first_started : known, now);
}

std::chrono::seconds SinceCheckpoint(const Status& status, Timestamp now) {
  return AgeOf(std::max(status.checkpointed, status.first_started), now);
}

std::string TroubleOf(const Status& status) {
  std::string line = status.detail.substr(0, status.detail.find('\n'));
  if (!IsAlive(status)) {
    return line;
  }
  const std::string reason = line.empty() ? "" : ": " + line;
  if (status.activity == Activity::kSuspended) {
    return "suspended" + reason;
  }
  if (status.activity == Activity::kWaiting) {
    return "waiting" + reason;
  }
  // With a digit too many in the CSN, it would seem healthy while it dropped every change.
  const bool skips = status.progress.csn < status.skip_through;
  return skips ? "passing over all up to CSN " + std::to_string(status.skip_through) : "";
}

std::vector<GroupStatus> ListStatuses(std::optional<GroupKind> kind, const std::string& pattern,
                                      Tasks tasks) {
  const Name wanted{pattern};
  std::vector<GroupStatus> groups;
  const std::vector<std::string> entries = ListFolder(kGroupFolder);
  const bool takes_all = tasks == Tasks::kWith || !HasWildcard(wanted);
  for (const std::string& entry : entries) {
    const bool extract = entry.ends_with(".cpe");
    const GroupKind found = extract ? GroupKind::kExtract : GroupKind::kReplicat;
    const std::string name = entry.substr(0, entry.rfind('.'));
    const bool is_task = std::ranges::binary_search(entries, name + std::string(kTaskExtension));
    if ((takes_all || is_task == (tasks == Tasks::kOnly)) && (extract || entry.ends_with(".cpr")) &&
        found == kind.value_or(found) && IsGroupName(name) && Matches(wanted, name)) {
      groups.push_back({found, name, ReadStatus(name), is_task});
    }
  }
  std::ranges::sort(groups, {},
                    [](const GroupStatus& group) { return std::tie(group.kind, group.name); });
  return groups;
}

}  // namespace trailgate
