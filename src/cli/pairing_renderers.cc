#include "cli/pairing_renderers.h"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>
#include <ostream>
#include <string>

namespace trailgate {
namespace {

void RenderInvitation(const nlohmann::json& invitation, std::ostream& out) {
  out << fmt::format(
      "Invited peer {}. Within {} minutes, while Manager runs here, give this command in the\n"
      "other home, with a name for this home and the address of this host:\n"
      "  ADD PEER name, RMTHOST host, MGRPORT {}, PASSWORD {}\n",
      invitation.at("peer").get<std::string>(), invitation.at("minutes").get<int>(),
      invitation.at("port").get<int>(), invitation.at("password").get<std::string>());
}

void RenderPeers(const nlohmann::json& peers, std::ostream& out) {
  if (peers.empty()) {
    out << "This home has no peers.\n";
  }
  for (const nlohmann::json& peer : peers) {
    const auto text = [&](const char* field) { return peer.at(field).get<std::string>(); };
    out << fmt::format("PEER {:16} {:8} since {}\n", text("name"), text("status"), text("since"));
    if (!text("address").empty()) {
      out << "  Address  " << text("address") << '\n';
    }
    if (!text("key").empty()) {
      out << "  Key      " << text("key") << '\n';
    }
  }
}

}  // namespace

std::span<const Renderer> PairingRenderers() {
  static constexpr auto kRenderers =
      std::to_array<Renderer>({{"invitation", RenderInvitation}, {"peers", RenderPeers}});
  return kRenderers;
}

}  // namespace trailgate
