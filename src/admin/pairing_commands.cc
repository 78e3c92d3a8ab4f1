#include "admin/pairing_commands.h"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>

#include "home/keys.h"
#include "home/layout.h"
#include "home/time_text.h"
#include "params/manager_settings.h"
#include "params/trail_statements.h"
#include "remote/pairing.h"
#include "remote/socket.h"

namespace trailgate {
namespace {

std::string TakePeerName(Cursor& arguments) {
  const Token name = arguments.TakeJoined("a name for the other home");
  return remote::CheckedPeerName(name.text, name.where);
}

Error NoSuchPeer(const std::string& name) {
  return {ErrorCode::kNotFound, fmt::format("there is no peer {}", name),
          "INFO PEER lists the peers"};
}

void InvitePeer(const std::string& name, Reply& reply) {
  const ManagerSettings manager = LoadManagerSettings(kManagerParameterFile);
  reply.Show("invitation", {{"peer", name},
                            {"port", manager.port},
                            {"password", remote::Invite(name)},
                            {"minutes", remote::kInvitationLife.count()}});
  if (remote::IsLoopbackAddress(manager.listen_address)) {
    reply.Warning(
        "Manager listens on loopback only. For another host to reach it, add LISTENADDRESS to "
        "dirprm/mgr.prm and restart it.");
  }
}

void AddPeer(const Request& request) {
  Cursor& arguments = request.arguments;
  const std::string name = TakePeerName(arguments);
  if (arguments.AtEnd()) {
    InvitePeer(name, request.reply);
    return;
  }
  RemoteHost host;
  std::optional<std::string> password;
  while (!arguments.AtEnd()) {
    if (arguments.Accept("RMTHOST")) {
      host.host = TakeRemoteHost(arguments).host;
    } else if (arguments.Accept("MGRPORT")) {
      host.port = static_cast<std::uint16_t>(arguments.TakeNumber("a port", 1, UINT16_MAX));
    } else if (arguments.Accept("PASSWORD")) {
      password = arguments.TakeValue("a password").text;
    } else {
      // The word is not shown, as it may be the password.
      throw Error(ErrorCode::kInvalidInput, "expected RMTHOST, MGRPORT or PASSWORD",
                  "give the command as the other home printed it", arguments.Peek().where);
    }
  }
  if (!host.host.empty() && !password) {
    password = AskPassword(request, "Password: ");
  }
  if (host.host.empty() || !password) {
    throw Error(ErrorCode::kInvalidInput, "pairing needs both RMTHOST and PASSWORD",
                "run ADD PEER name in the other home, which prints the command to give here");
  }
  const remote::Peer peer = remote::PairWith(name, host, *password);
  request.reply.Info(fmt::format("Paired with peer {} at {}.", peer.name, peer.address));
}

std::string_view PeerStatus(const remote::Peer& peer) {
  if (!peer.fingerprint.empty()) {
    return "PAIRED";
  }
  return remote::IsInvited(peer) ? "INVITED" : "EXPIRED";
}

void InfoPeer(const Request& request) {
  Cursor& arguments = request.arguments;
  const bool all = arguments.AtEnd() || arguments.AcceptSymbol('*');
  const std::string name = all ? "" : TakePeerName(arguments);
  arguments.ExpectEnd();
  nlohmann::json peers = nlohmann::json::array();
  for (const remote::Peer& peer : remote::ListPeers()) {
    if (all || peer.name == name) {
      peers.push_back({{"name", peer.name},
                       {"status", PeerStatus(peer)},
                       {"since", LocalTimeText(peer.since)},
                       {"address", peer.address},
                       {"key", peer.fingerprint}});
    }
  }
  if (!all && peers.empty()) {
    throw NoSuchPeer(name);
  }
  request.reply.Show("peers", std::move(peers));
}

void DeletePeer(const Request& request) {
  const std::string name = TakePeerName(request.arguments);
  request.arguments.ExpectEnd();
  const File lock = LockSecrets();
  if (!remote::RemovePeer(name)) {
    throw NoSuchPeer(name);
  }
  request.reply.Info(fmt::format("Deleted peer {}.", name));
}

}  // namespace

std::span<const Command> PairingCommands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"ADD PEER", "name [, RMTHOST host [, MGRPORT port], PASSWORD text]",
       "Pair with another home: first alone in the receiving one, which prints a password",
       AddPeer},
      {"INFO PEER", "[name]", "List the homes that this one trusts", InfoPeer, Effect::kReads},
      {"DELETE PEER", "name", "Stop trusting a home, at once", DeletePeer},
  });
  return kCommands;
}

}  // namespace trailgate
