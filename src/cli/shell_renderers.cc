#include "cli/shell_renderers.h"

#include <array>
#include <nlohmann/json.hpp>
#include <ostream>
#include <string>

namespace trailgate {
namespace {

void RenderHelp(const nlohmann::json& commands, std::ostream& out) {
  for (const nlohmann::json& command : commands) {
    const std::string arguments = command.at("arguments");
    out << command.at("name").get<std::string>() << (arguments.empty() ? "" : " ") << arguments
        << "\n    " << command.at("summary").get<std::string>() << ".\n";
  }
}

}  // namespace

std::span<const Renderer> ShellRenderers() {
  static constexpr auto kRenderers = std::to_array<Renderer>({{"help", RenderHelp}});
  return kRenderers;
}

}  // namespace trailgate
