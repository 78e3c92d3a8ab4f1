#include "admin/help_commands.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <array>
#include <nlohmann/json.hpp>

#include "base/spelling.h"
#include "base/text.h"
#include "home/layout.h"
#include "params/parameter.h"
#include "params/table_rule.h"

namespace trailgate {
namespace {

nlohmann::json CommandsWhere(const auto& is_wanted) {
  nlohmann::json found = nlohmann::json::array();
  for (const Command& command : AllCommands()) {
    if (is_wanted(command)) {
      found.push_back({{"name", command.name},
                       {"arguments", command.arguments},
                       {"summary", command.summary},
                       {"applies", command.run != nullptr}});
    }
  }
  return found;
}

void Help(const Request& request) {
  std::string topic;
  while (!request.arguments.AtEnd()) {
    topic += (topic.empty() ? "" : " ") + CommandWord(request.arguments.Take());
  }
  const bool all = topic.empty() || topic == "ALL";
  nlohmann::json found = CommandsWhere([&](const Command& command) {
    return all ? command.run != nullptr
               : fmt::format(" {} ", command.name).find(' ' + topic + ' ') != std::string::npos;
  });
  if (found.empty()) {
    found = CommandsWhere([&](const Command& command) {
      const std::string all_of_it =
          fmt::format("{} {} {}", command.name, command.arguments, command.summary);
      return topic.starts_with(fmt::format("{} ", command.name)) ||
             UpperCase(all_of_it).find(topic) != std::string::npos;
    });
  }
  if (found.empty()) {
    throw Error(ErrorCode::kNotFound, "no command has that name or that word",
                "HELP alone lists the commands, and INFO PARAM name explains a parameter");
  }
  request.reply.Show("help", found);
}

nlohmann::json DescribeParameter(const Parameter& parameter, const std::string& name) {
  constexpr auto kFiles =
      std::to_array<std::pair<Scope, std::string_view>>({{kExtractFile, "Extract"},
                                                         {kReplicatFile, "Replicat"},
                                                         {kManagerFile, "Manager"},
                                                         {kGlobalsFile, "GLOBALS"},
                                                         {kDefgenFile, "DEFGEN"}});
  nlohmann::json files = nlohmann::json::array();
  for (const auto& [scope, file] : kFiles) {
    if ((parameter.scope & scope) != 0) {
      files.push_back(file);
    }
  }
  const char* const otherwise = parameter.support == Support::kNoEffect ? "no effect" : "not built";
  return {{"name", name},
          {"description", parameter.summary},
          {"files", files},
          {"status", parameter.support == Support::kBuilt ? "built" : otherwise}};
}

void InfoParam(const Request& request) {
  const Token& name = request.arguments.TakeValue("the name of a parameter");
  request.arguments.ExpectEnd();
  const Parameter* const found = FindParameter(name);
  if (const std::optional<Parameter> parameter =
          found != nullptr ? *found : DescribeTableOption(name)) {
    request.reply.Show("parameter", DescribeParameter(*parameter, UpperCase(name.text)));
    return;
  }
  throw Error(ErrorCode::kNotFound, fmt::format("unknown parameter {}", Describe(name)),
              SpellingRemedy(NearestParameter(name.text), "check its spelling"), name.where);
}

void Versions(const Request& request) {
  request.arguments.ExpectEnd();
  utsname system = {};
  uname(&system);
  nlohmann::json versions = {
      {"trailgate", TRAILGATE_VERSION},
      {"system", fmt::format("{} {} {}", system.sysname, system.release, system.machine)}};
  if (const std::optional<DatabaseAddress>& login = request.session.login) {
    const DatabaseFacts facts = request.session.connectors.open_target(*login)->Facts();
    versions["database"] = facts.version;
  }
  request.reply.Show("versions", versions);
}

void ShowSettings(const Request& request) {
  request.arguments.Accept("ALL");
  request.arguments.ExpectEnd();
  const SessionState& session = request.session;
  const std::filesystem::path home = std::filesystem::current_path();
  request.reply.Show("settings",
                     {{"home", home.native()},
                      {"parameters", (home / kParameterFolder).native()},
                      {"reports", (home / kReportFolder).native()},
                      {"checkpoints", (home / kGroupFolder).native()},
                      {"processes", (home / kProcessFolder).native()},
                      {"editor", EditorOf(session)},
                      {"nested_obey", session.allow_nested},
                      {"database", session.login ? Describe(*session.login) : std::string()}});
}

}  // namespace

std::span<const Command> HelpCommands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"HELP", "[command | word]", "List the commands, or those that have a word", Help,
       Effect::kReads},
      {"INFO PARAMS", "name", "Explain a parameter", InfoParam, Effect::kReads},
      {"VERSIONS", "", "Show the versions of Trailgate, the system and the DBLOGIN's database",
       Versions, Effect::kReads},
      {"SHOW", "[ALL]", "Show the home's folders and this session's settings", ShowSettings,
       Effect::kReads},
  });
  return kCommands;
}

}  // namespace trailgate
