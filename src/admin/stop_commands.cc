#include "admin/stop_commands.h"

#include <fmt/core.h>

#include <array>

#include "admin/chosen_groups.h"
#include "home/hold.h"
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

// Keeps Manager from restarting it, even if it is down already, and returns its process, if any.
std::optional<LiveProcess> Dismiss(const std::string& name) {
  const Hold hold(Chore::kRestarting);
  std::optional<LiveProcess> process = LiveProcess::Find(name);
  DismissRun(name, ReadStatus(name).run);
  return process;
}

void SayAlreadyStopped(const Request& request, const GroupStatus& group) {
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
    const std::optional<LiveProcess> process = Dismiss(group.name);
    if (!process) {
      SayAlreadyStopped(request, group);
      return;
    }
    process->Kill();
    RequireEnd(*process, group.name);
    request.reply.Info(fmt::format("Killed process ({}) for {}", group.status.pid, TitleOf(group)));
  });
}

}  // namespace

bool StopProcess(const std::string& name, std::string_view request) {
  const std::optional<LiveProcess> process = Dismiss(name);
  if (!process) {
    return false;
  }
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
  } else {
    SayAlreadyStopped(request, group);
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
