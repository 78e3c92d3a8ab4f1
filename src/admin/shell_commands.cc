#include "admin/shell_commands.h"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>

#include "admin/command.h"
#include "base/file.h"
#include "home/layout.h"

namespace trailgate {
namespace {

void CreateSubdirs(const Request& request) {
  constexpr auto kFolders = std::to_array<std::string_view>(
      {kParameterFolder, kReportFolder, kGroupFolder, kProcessFolder, "dirdef", "dirdat"});
  request.arguments.ExpectEnd();
  for (const std::string_view folder : kFolders) {
    const bool existed = PathExists(folder);
    CreateFolders(folder);
    request.reply.Info(fmt::format("{}: {}", folder, existed ? "already exists" : "created"));
  }
}

void Help(const Request& request) {
  std::string topic;
  while (!request.arguments.AtEnd()) {
    topic += CommandWord(request.arguments.Take()) + ' ';
  }
  nlohmann::json found = nlohmann::json::array();
  for (const Command& command : AllCommands()) {
    if (command.run != nullptr && fmt::format("{} ", command.name).starts_with(topic)) {
      found.push_back(
          {{"name", command.name}, {"arguments", command.arguments}, {"summary", command.summary}});
    }
  }
  if (found.empty()) {
    throw Error(ErrorCode::kNotFound, "no supported command has that name",
                "HELP alone lists the commands");
  }
  request.reply.Show("help", found);
}

void Exit(const Request& request) {
  request.arguments.ExpectEnd();
  request.session.ended = true;
}

}  // namespace

std::span<const Command> ShellCommands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"CREATE SUBDIRS", "", "Create the home's folders", CreateSubdirs},
      {"HELP", "[command]", "List the commands", Help, Effect::kReads},
      {"EXIT", "", "Leave the shell", Exit, Effect::kReads},
      {"QUIT", "", "Leave the shell", Exit, Effect::kReads},
  });
  return kCommands;
}

}  // namespace trailgate
