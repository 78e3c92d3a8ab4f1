#include "admin/manager_commands.h"

#include <array>
#include <nlohmann/json.hpp>

#include "admin/chosen_groups.h"
#include "admin/start_commands.h"
#include "admin/status_views.h"
#include "admin/stop_commands.h"
#include "home/launch.h"
#include "home/layout.h"
#include "home/requests.h"
#include "home/status_file.h"

namespace trailgate {
namespace {

constexpr auto kManagerRequests = std::to_array<std::string_view>(
    {kChildStatusRequest, kPortRequest, kPurgeRequest, kParametersRequest});

void StartManager(const Request& request) {
  const std::string name(kManagerName);
  request.arguments.ExpectEnd();
  if (IsAlive(ReadStatus(name))) {
    request.reply.Info("MGR is already running.");
    return;
  }
  Launch({name});
  AwaitStart(name);
  request.reply.Info("Manager started.");
}

void StopManager(const Request& request) {
  const bool forced = AcceptForceAtEnd(request.arguments);
  if (!IsAlive(ReadStatus(kManagerName))) {
    request.reply.Info("Manager is already stopped.");
    return;
  }
  if (!forced) {
    RequireConfirmation(request,
                        "Groups go on without Manager, but nothing is restarted, purged "
                        "or received from other homes. Stop it?");
  }
  request.reply.Info("Sending STOP request to MANAGER ...");
  StopProcess(std::string(kManagerName), kStopRequest);
  request.reply.Info("Request processed.");
  request.reply.Info("Manager stopped.");
}

void InfoManager(const Request& request) {
  request.arguments.Accept("DETAIL");
  request.arguments.ExpectEnd();
  request.reply.Show("manager", ManagerView());
}

std::string_view TakeManagerRequest(Cursor& arguments) {
  for (const std::string_view text : kManagerRequests) {
    if (arguments.Accept(text)) {
      arguments.Accept("DETAIL");
      arguments.Accept("DEBUG");
      arguments.ExpectEnd();
      return text;
    }
  }
  throw arguments.Unexpected("a request",
                             "write CHILDSTATUS, GETPORTINFO, GETPURGEOLDEXTRACTS or GETPARAMINFO");
}

void SendManager(const Request& request) {
  const std::string_view text = TakeManagerRequest(request.arguments);
  request.reply.Info("Sending " + std::string(text) + " request to MANAGER ...");
  const std::optional<std::string> reply = Ask(kManagerName, text);
  if (!reply) {
    throw Error(ErrorCode::kUnavailable, "Manager is not currently running", "run START MANAGER");
  }
  request.reply.Info(*reply);
}

}  // namespace

std::span<const Command> ManagerCommands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"START MANAGER", "", "Start Manager in the background", StartManager},
      {"STOP MANAGER", "[!]", "Stop Manager; groups keep running", StopManager},
      {"INFO MANAGER", "", "Show whether Manager is running", InfoManager, Effect::kReads},
      {"STATUS MANAGER", "", "Show whether Manager is running", InfoManager, Effect::kReads},
      {"SEND MANAGER", "CHILDSTATUS | GETPORTINFO | GETPURGEOLDEXTRACTS | GETPARAMINFO",
       "Ask Manager about its groups, port, purging or parameters", SendManager, Effect::kReads},
  });
  return kCommands;
}

}  // namespace trailgate
