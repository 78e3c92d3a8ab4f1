#include "admin/shell_commands.h"

#include <fmt/core.h>

#include <array>

#include "admin/command.h"
#include "base/file.h"
#include "home/layout.h"

namespace trailgate {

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
  bool found = false;
  for (const Command& command : AllCommands()) {
    if (command.run != nullptr && fmt::format("{} ", command.name).starts_with(topic)) {
      request.reply.Info(fmt::format("{}{}{}\n    {}.", command.name,
                                     command.arguments.empty() ? "" : " ", command.arguments,
                                     command.summary));
      found = true;
    }
  }
  if (!found) {
    throw Error(ErrorCode::kNotFound, "no supported command has that name",
                "HELP alone lists the commands");
  }
}

void Exit(const Request& request) {
  request.arguments.ExpectEnd();
  request.session.ended = true;
}

}  // namespace trailgate
