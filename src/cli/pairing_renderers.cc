#include "cli/pairing_renderers.h"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>
#include <ostream>
#include <string>

#include "cli/view_text.h"

namespace trailgate {
namespace {

void RenderInvitation(const nlohmann::json& invitation, std::ostream& out) {
  out << fmt::format(
      "Invited peer {}. Within {} minutes, while Manager runs here, give this command in the\n"
      "other home, with a name for this home and the address of this host:\n"
      "  ADD PEER name, RMTHOST host, MGRPORT {}, PASSWORD {}\n",
      TextAt(invitation, "peer"), TextAt(invitation, "minutes"), TextAt(invitation, "port"),
      TextAt(invitation, "password"));
}

void RenderPeers(const nlohmann::json& peers, std::ostream& out) {
  if (peers.empty()) {
    out << "This home has no peers.\n";
  }
  for (const nlohmann::json& peer : peers) {
    out << fmt::format("PEER {:16} {:8} since {}\n", TextAt(peer, "name"), TextAt(peer, "status"),
                       TextAt(peer, "since"));
    if (!TextAt(peer, "address").empty()) {
      out << "  Address  " << TextAt(peer, "address") << '\n';
    }
    if (!TextAt(peer, "key").empty()) {
      out << "  Key      " << TextAt(peer, "key") << '\n';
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
