#include "admin/sync/started_groups.h"

#include <fmt/core.h>

#include <ranges>

#include "admin/stop_commands.h"
#include "base/file.h"
#include "base/stop.h"
#include "home/group.h"
#include "home/launch.h"
#include "home/layout.h"
#include "home/requests.h"
#include "home/status_file.h"

namespace trailgate {
namespace {

constexpr std::size_t kLongestRunNote = 100;
constexpr std::chrono::seconds kRivalStartPatience{2};
constexpr Milliseconds kRivalStartPoll{10};

// It names the run that a sync started, or was about to.
std::filesystem::path RunNotePath(const std::string& name) {
  return GroupPath(kProcessFolder, name, ".sync");
}

std::string RunNote(const std::string& name, std::uint32_t run) {
  return fmt::format("{} {}\n", FindGroup(name).value_or(Group()).id, run);
}

bool WasStartedBySync(const std::string& name) {
  const std::filesystem::path note = RunNotePath(name);
  return PathExists(note) &&
         ReadWholeFile(note, kLongestRunNote) == RunNote(name, ReadStatus(name).run);
}

// A process that has the group's lock has a status a moment later.
bool ComesAlive(const std::string& name) {
  for (const Deadline deadline(kRivalStartPatience); !deadline.Passed(); Sleep(kRivalStartPoll)) {
    if (IsAlive(ReadStatus(name))) {
      return true;
    }
  }
  return false;
}

}  // namespace

StartedGroups::StartedGroups(const std::vector<std::string>& names, Log& log) : log_(log) {
  for (const std::string& name : names) {
    if (IsAlive(ReadStatus(name)) && WasStartedBySync(name)) {
      StopProcess(name, kStopRequest);
    }
  }
}

StartedGroups::~StartedGroups() {
  ForgetStopRequest();
  for (const std::string& name : std::views::reverse(started_)) {
    try {
      // After a Ctrl-C during its launch, it may not have its control socket yet.
      while (!StopProcess(name, kStopRequest) && IsAlive(ReadStatus(name))) {
        Sleep(kRivalStartPoll);
      }
      std::filesystem::remove(RunNotePath(name));
    } catch (const std::exception&) {
      log_.Warning(
          fmt::format("{0} may still be running; end it with STOP {0} in the shell", name));
    }
  }
}

void StartedGroups::Start(const std::string& name) {
  const Status before = ReadStatus(name);
  if (IsAlive(before)) {
    log_.Info(fmt::format("{} is running already, and will be left running.", name));
    return;
  }
  ReplaceFileDurably(WithFolder(RunNotePath(name)), RunNote(name, before.run + 1));
  started_.push_back(name);
  try {
    Launch({name});
  } catch (const Error&) {
    // The process of a sync that was killed may have been quicker.
    const bool was_stopped = StopRequested();
    ForgetStopRequest();
    if (!ComesAlive(name) || was_stopped) {
      throw;
    }
  }
}

}  // namespace trailgate
