#include "admin/info_commands.h"

#include <absl/strings/ascii.h>

#include <array>
#include <nlohmann/json.hpp>

#include "admin/chosen_groups.h"
#include "admin/group_database.h"
#include "admin/status_views.h"
#include "base/stop.h"
#include "home/group_lock.h"
#include "home/status_file.h"

namespace trailgate {
namespace {

constexpr auto kInfoOptions =
    std::to_array<std::string_view>({"DETAIL", "SHOWCH", "TASKS", "ALLPROCESSES"});

bool AcceptTasks(Cursor& arguments) {
  return arguments.Accept("TASKS") || arguments.Accept("ALLPROCESSES");
}

void InfoAll(const Request& request) {
  const Tasks tasks = TasksAskedFor(request.arguments);
  AcceptTasks(request.arguments);
  request.arguments.ExpectEnd();
  nlohmann::json rows = nlohmann::json::array({ManagerView()});
  for (const GroupStatus& group : ListStatuses(std::nullopt, "*", tasks)) {
    rows.push_back(SummaryView(group));
  }
  request.reply.Show("processes", std::move(rows));
}

// INFO is most wanted when something is down, so a source that cannot be asked does not fail it.
void ShowLogHold(const Request& request, const Group& group) {
  try {
    const GroupDatabase database(request, group);
    const std::optional<LogHold> hold =
        database.OpenCaptureSetup()->Held(RegistrationName(group.name));
    if (!hold) {
      request.reply.Warning("the source is keeping no log for EXTRACT " + group.name);
      return;
    }
    nlohmann::json lines = nlohmann::json::array();
    for (const LogHold::Line& line : hold->lines) {
      lines.push_back({{"label", line.label}, {"text", line.text}});
    }
    request.reply.Show("log_hold",
                       {{"group", group.name}, {"bytes", hold->bytes}, {"lines", lines}});
  } catch (const Error& error) {
    ThrowIfStopRequested();
    WarnOf(error, "cannot tell how much log the source holds", request.reply);
  }
}

void InfoGroup(const Request& request, const GroupStatus& listed, bool detail, bool checkpoints) {
  const Group group = DefinitionOf(listed);
  nlohmann::json view = GroupView(listed, group);
  if (detail || checkpoints) {
    view["outputs"] = OutputsView(group);
  }
  if (detail) {
    view["detail"] = DetailView(group, listed.status);
  }
  if (checkpoints) {
    view["checkpoints"] = {{"begin_csn", group.begin.csn},
                           {"begin", PositionView(group.trail, group.first_read)},
                           {"skip_through", group.skip_through}};
  }
  request.reply.Show("group", std::move(view));
  if (ReadsLog(group)) {
    ShowLogHold(request, group);
  }
}

void InfoCommand(const Request& request) {
  Cursor& arguments = request.arguments;
  const std::vector<GroupStatus> groups = ChooseGroups(arguments);
  bool detail = false;
  bool checkpoints = false;
  while (!arguments.AtEnd()) {
    if (arguments.Accept("DETAIL")) {
      detail = true;
    } else if (arguments.Accept("SHOWCH")) {
      checkpoints = true;
      // Only the present checkpoint is kept, however many are asked for.
      if (!arguments.AtEnd() && absl::ascii_isdigit(arguments.Peek().text[0])) {
        arguments.TakeNumber("a number of checkpoints", 0, UINT32_MAX);
      }
    } else if (!AcceptTasks(arguments)) {
      throw arguments.UnknownOption(kInfoOptions);
    }
  }
  ForEachGroup(request, groups,
               [&](const GroupStatus& group) { InfoGroup(request, group, detail, checkpoints); });
}

void StatusCommand(const Request& request) {
  const std::vector<GroupStatus> groups = ChooseGroups(request.arguments);
  AcceptTasks(request.arguments);
  request.arguments.ExpectEnd();
  for (const GroupStatus& group : groups) {
    request.reply.Show("status", SummaryView(group));
  }
}

void CleanupCommand(const Request& request) {
  constexpr std::uint64_t kMostSaved = 1000;
  const std::vector<GroupStatus> groups = ChooseGroups(request.arguments);
  const std::uint64_t saved =
      request.arguments.Accept("SAVE") ? request.arguments.TakeNumber("a count", 0, kMostSaved) : 0;
  request.arguments.ExpectEnd();
  ForEachGroup(request, groups, [&](const GroupStatus& group) {
    const GroupLock lock(group.name);
    StatusWriter writer(DefinitionOf(group));
    Status status = writer.Found();
    status.history.resize(std::min<std::size_t>(status.history.size(), saved));
    writer.Write(status);
    request.reply.Info("Cleanup completed.");
  });
}

}  // namespace

std::span<const Command> InfoCommands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"INFO ALL", "[TASKS | ALLPROCESSES]",
       "List Manager and every group, with state, lag and any trouble", InfoAll, Effect::kReads},
      {"STATUS ALL", "", "The same as INFO ALL", InfoAll, Effect::kReads},
      {"INFO", "[EXTRACT | REPLICAT | ER] group [, DETAIL] [, SHOWCH] [, TASKS | ALLPROCESSES]",
       "Show where groups stand, and how much log the source holds for them", InfoCommand,
       Effect::kReads},
      {"STATUS", "[EXTRACT | REPLICAT | ER] group", "Show whether groups are running",
       StatusCommand, Effect::kReads},
      {"CLEANUP", "[EXTRACT | REPLICAT | ER] group [, SAVE n]",
       "Forget the earlier runs of stopped groups", CleanupCommand},
  });
  return kCommands;
}

}  // namespace trailgate
