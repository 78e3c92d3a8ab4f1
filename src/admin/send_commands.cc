#include "admin/send_commands.h"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>
#include <sstream>

#include "admin/chosen_groups.h"
#include "admin/group_arguments.h"
#include "admin/stats_commands.h"
#include "admin/stop_commands.h"
#include "home/requests.h"
#include "syntax/names.h"

namespace trailgate {
namespace {

using GroupAction = std::function<void(const GroupStatus&)>;

constexpr auto kSendRequests = std::to_array<std::string_view>(
    {"STATUS", "GETLAG", "STATS", "REPORT", "STOP", "FORCESTOP", "RESUME", "GETPARAMINFO",
     "ROLLOVER", "LOGEND", "SHOWTRANS", "HANDLECOLLISIONS", "NOHANDLECOLLISIONS"});

void ShowLag(const Request& request, const GroupStatus& group) {
  std::istringstream reply(SendToGroup(request, group, std::string(kLagRequest)));
  std::int64_t seconds = 0;
  bool at_end = false;
  reply >> seconds >> at_end;
  request.reply.Show("lag", {{"group", group.name}, {"lag_seconds", seconds}, {"at_end", at_end}});
}

void RequireKind(const GroupStatus& group, GroupKind kind, std::string_view text) {
  if (group.kind != kind) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("{} cannot take {}", TitleOf(group), text.substr(0, text.find(' '))),
                fmt::format("send it to a group that was added as {}", ToString(kind)));
  }
}

GroupAction Forward(const Request& request, std::string text, std::optional<GroupKind> kind) {
  return [&request, text = std::move(text), kind](const GroupStatus& group) {
    RequireKind(group, kind.value_or(group.kind), text);
    const std::string reply = SendToGroup(request, group, text);
    request.reply.Info(reply.empty() ? "Request processed." : reply);
  };
}

// A script takes YES as leave to cut over, so the source is asked, and not only the last status.
void ShowLogEnd(const Request& request, const GroupStatus& group) {
  constexpr std::chrono::seconds kPatience{3};
  RequireKind(group, GroupKind::kExtract, "LOGEND");
  request.reply.Info(fmt::format("Sending LOGEND request to {} ...", TitleOf(group)));
  std::optional<ControlCall> call = ControlCall::Send(group.name, kCatchUpRequest);
  request.reply.Info(call && call->AwaitReply(kPatience) == kDoneReply ? "YES" : "NO");
}

void ShowTransactions(const Request& request, const GroupStatus& group) {
  RequireKind(group, GroupKind::kExtract, "SHOWTRANS");
  request.reply.Info(fmt::format("Sending SHOWTRANS request to {} ...", TitleOf(group)));
  request.reply.Info("No transactions found: the source hands over only committed ones.");
}

std::string WithTables(Cursor& arguments, std::string_view text) {
  return arguments.AtEnd() ? std::string(text)
                           : fmt::format("{} {}", text, ToString(ParseTablePattern(arguments)));
}

void RefuseInapplicableRequest(const Cursor& arguments) {
  for (const std::string_view keyword : {"SKIPTRANS", "FORCETRANS", "CACHEMGR"}) {
    RefuseOption(arguments, keyword, "Extract holds no open transactions",
                 "end the transaction in the source database");
  }
  RefuseOption(arguments, "GETTCPSTATS", "no such counts are kept",
               "run SEND MANAGER GETPORTINFO in the receiving home");
  RefuseOption(arguments, "TRACE", "there is no trace",
               "use STATS, logdump, or trailgate run GROUP --dry-run");
}

GroupAction TakeGroupRequest(const Request& request) {
  Cursor& arguments = request.arguments;
  for (const std::string_view text : {kStatusRequest, kResumeRequest, kParametersRequest}) {
    if (arguments.Accept(text)) {
      return Forward(request, std::string(text), std::nullopt);
    }
  }
  for (const std::string_view text : {kHandleCollisionsRequest, kNoHandleCollisionsRequest}) {
    if (arguments.Accept(text)) {
      return Forward(request, WithTables(arguments, text), GroupKind::kReplicat);
    }
  }
  for (const std::string_view text : {kStopRequest, kForceStopRequest}) {
    if (arguments.Accept(text)) {
      return [&request, text](const GroupStatus& group) {
        StopGroup(request, group, text == kForceStopRequest);
      };
    }
  }
  if (arguments.Accept(kReportRequest)) {
    return arguments.Accept(kHandleCollisionsRequest)
               ? Forward(request, WithTables(arguments, kReportCollisionsRequest),
                         GroupKind::kReplicat)
               : Forward(request, std::string(kReportRequest), std::nullopt);
  }
  if (arguments.Accept(kRolloverRequest)) {
    return Forward(request, std::string(kRolloverRequest), GroupKind::kExtract);
  }
  if (arguments.Accept(kLagRequest)) {
    return std::bind_front(ShowLag, std::cref(request));
  }
  if (arguments.Accept("LOGEND")) {
    return std::bind_front(ShowLogEnd, std::cref(request));
  }
  if (arguments.Accept("SHOWTRANS")) {
    // Its options only narrow a list that is always empty.
    while (!arguments.AtEnd()) {
      arguments.Take();
    }
    return std::bind_front(ShowTransactions, std::cref(request));
  }
  RefuseInapplicableRequest(arguments);
  throw arguments.UnknownOption(kSendRequests);
}

void SendCommand(const Request& request) {
  const std::vector<GroupStatus> groups = ChooseGroups(request.arguments);
  if (request.arguments.Accept(kStatsRequest)) {
    ShowStatistics(request, groups);
    return;
  }
  const GroupAction act = TakeGroupRequest(request);
  request.arguments.ExpectEnd();
  ForEachGroup(request, ThoseThatCanAnswer(request, groups), act);
}

void LagCommand(const Request& request) {
  const std::vector<GroupStatus> groups = ChooseGroups(request.arguments);
  request.arguments.ExpectEnd();
  ForEachGroup(request, ThoseThatCanAnswer(request, groups),
               std::bind_front(ShowLag, std::cref(request)));
}

}  // namespace

std::span<const Command> SendCommands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"SEND",
       "[EXTRACT | REPLICAT | ER] group, STATUS | GETLAG | STATS | REPORT | STOP | FORCESTOP | "
       "RESUME | GETPARAMINFO | ROLLOVER | LOGEND | SHOWTRANS | [REPORT] HANDLECOLLISIONS [table] "
       "| NOHANDLECOLLISIONS [table]",
       "Ask or tell running groups", SendCommand},
      {"LAG", "[EXTRACT | REPLICAT | ER] group", "Show how far groups are behind their source",
       LagCommand, Effect::kReads},
  });
  return kCommands;
}

}  // namespace trailgate
