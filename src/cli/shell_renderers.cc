#include "cli/shell_renderers.h"

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>
#include <ostream>
#include <string>

#include "cli/printable.h"

namespace trailgate {
namespace {

void RenderHelp(const nlohmann::json& commands, std::ostream& out) {
  for (const nlohmann::json& command : commands) {
    const std::string arguments = command.at("arguments");
    out << command.at("name").get<std::string>() << (arguments.empty() ? "" : " ") << arguments
        << "\n    " << (command.at("applies") ? "" : "Does not apply here; ")
        << command.at("summary").get<std::string>() << ".\n";
  }
}

void RenderHistory(const nlohmann::json& commands, std::ostream& out) {
  for (const nlohmann::json& command : commands) {
    out << command.at("number") << ": " << Printable(command.at("text").get<std::string>(), "\n")
        << '\n';
  }
}

void RenderFile(const nlohmann::json& file, std::ostream& out) {
  const auto& text = file.at("text").get_ref<const std::string&>();
  out << text << (text.empty() || text.ends_with('\n') ? "" : "\n");
}

void RenderLabelled(std::string_view label, const std::string& value, std::ostream& out) {
  if (!value.empty()) {
    out << fmt::format("{:<18}: {}\n", label, Printable(value));
  }
}

void RenderParameter(const nlohmann::json& parameter, std::ostream& out) {
  const std::vector<std::string> files = parameter.at("files");
  RenderLabelled("param name", parameter.at("name"), out);
  RenderLabelled("description", parameter.at("description"), out);
  RenderLabelled("component(s)", absl::StrJoin(files, ", "), out);
  RenderLabelled("status", parameter.at("status"), out);
}

void RenderVersions(const nlohmann::json& versions, std::ostream& out) {
  RenderLabelled("Trailgate", versions.at("trailgate"), out);
  RenderLabelled("Operating System", versions.at("system"), out);
  RenderLabelled("Database", versions.value("database", ""), out);
}

void RenderSettings(const nlohmann::json& settings, std::ostream& out) {
  RenderLabelled("Current directory", settings.at("home"), out);
  RenderLabelled("Parameters", settings.at("parameters"), out);
  RenderLabelled("Reports", settings.at("reports"), out);
  RenderLabelled("Checkpoints", settings.at("checkpoints"), out);
  RenderLabelled("Process status", settings.at("processes"), out);
  RenderLabelled("Editor", settings.at("editor"), out);
  RenderLabelled("Nested OBEY", settings.at("nested_obey") ? "allowed" : "not allowed", out);
  RenderLabelled("Database", settings.at("database"), out);
}

}  // namespace

std::span<const Renderer> ShellRenderers() {
  static constexpr auto kRenderers = std::to_array<Renderer>({
      {"help", RenderHelp},
      {"history", RenderHistory},
      {"file", RenderFile},
      {"parameter", RenderParameter},
      {"versions", RenderVersions},
      {"settings", RenderSettings},
  });
  return kRenderers;
}

}  // namespace trailgate
