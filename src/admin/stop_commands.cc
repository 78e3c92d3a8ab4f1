#include "admin/stop_commands.h"

#include <fmt/core.h>

#include <array>

#include "admin/chosen_groups.h"
#include "home/live_process.h"
#include "home/requests.h"
#include "home/status_file.h"

namespace trailgate {
namespace {

constexpr std::chrono::seconds kStopPatience{60};

void RequireEnd(const LiveProcess& process, const std::string& name) {
  if (!process.AwaitEnd(kStopPatience)) {
    throw Error(ErrorCode::kUnavailable,
                fmt::format("{} has not ended after {} seconds", name, kStopPatience.count()),
                fmt::format("wait, or run KILL {}, which loses nothing", name));
  }
}

// Whoever stops a group that is down wants it to stay so, whatever AUTORESTART says.
void KeepDown(const Request& request, const GroupStatus& group) {
  DismissRun(group.name, ReadStatus(group.name).run);
  request.reply.Info(TitleOf(group) + " is already stopped.");
}

void StopCommand(const Request& request) {
  const std::vector<GroupStatus> groups = ChooseGroups(request.arguments);
  const bool forced = AcceptForceAtEnd(request.arguments);
  ForEachGroup(request, groups,
               [&](const GroupStatus& group) { StopGroup(request, group, forced); });
}

void KillCommand(const Request& request) {
  const std::vector<GroupStatus> groups = ChooseGroups(request.arguments);
  request.arguments.ExpectEnd();
  ForEachGroup(request, groups, [&](const GroupStatus& group) {
    const std::optional<LiveProcess> process = LiveProcess::Find(group.name);
    if (!process) {
      KeepDown(request, group);
      return;
    }
    process->Dismiss();
    process->Kill();
    RequireEnd(*process, group.name);
    request.reply.Info(fmt::format("Killed process ({}) for {}", group.status.pid, TitleOf(group)));
  });
}

}  // namespace

bool StopProcess(const std::string& name, std::string_view request) {
  const std::optional<LiveProcess> process = LiveProcess::Find(name);
  if (!process) {
    return false;
  }
  process->Dismiss();
  std::ignore = Ask(name, request);
  RequireEnd(*process, name);
  return true;
}

void StopGroup(const Request& request, const GroupStatus& group, bool forced) {
  const std::string_view text = forced ? kForceStopRequest : kStopRequest;
  if (IsAlive(group.status)) {
    request.reply.Info(fmt::format("Sending {} request to {} ...", text, TitleOf(group)));
  }
  if (StopProcess(group.name, text)) {
    request.reply.Info("Request processed.");
  } else if (IsAlive(ReadStatus(group.name))) {
    throw Error(ErrorCode::kUnavailable,
                fmt::format("{} is running, but its socket in dirpcs is gone", TitleOf(group)),
                fmt::format("send SIGTERM to process {}", group.status.pid));
  } else {
    KeepDown(request, group);
  }
}

std::span<const Command> StopCommands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"STOP", "[EXTRACT | REPLICAT | ER] group [!]",
       "Stop groups and wait for them to end; with !, also one that is stuck", StopCommand},
      {"KILL", "[EXTRACT | REPLICAT | ER] group", "End groups at once, which loses nothing",
       KillCommand},
  });
  return kCommands;
}

}  // namespace trailgate
