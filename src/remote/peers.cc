#include "remote/peers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "base/file.h"
#include "base/text.h"
#include "home/state_file.h"

namespace trailgate::remote {
namespace {

constexpr std::string_view kPeerFolder = "dircrd/peers";
constexpr std::string_view kPeerExtension = ".peer";
constexpr std::size_t kLongestPeerName = 64;

std::filesystem::path PeerPath(std::string_view name) {
  return std::filesystem::path(kPeerFolder) / std::string(name).append(kPeerExtension);
}

}  // namespace

std::string CheckedPeerName(std::string_view name, const Location& where) {
  const auto allowed = [](unsigned char letter) {
    return letter < 0x80 && (std::isalnum(letter) != 0 || letter == '_' || letter == '-');
  };
  if (name.empty() || name.size() > kLongestPeerName || !std::ranges::all_of(name, allowed)) {
    throw Error(ErrorCode::kInvalidInput, "that cannot be the name of a peer",
                fmt::format("use up to {} letters, digits, _ and -", kLongestPeerName), where);
  }
  return UpperCase(name);
}

std::optional<Peer> FindPeer(std::string_view name) {
  try {
    const nlohmann::json state =
        ReadStateFile(PeerPath(name), fmt::format("run DELETE PEER {}, and pair again", name));
    return Peer{.name = std::string(name),
                .fingerprint = state.at("fingerprint"),
                .address = state.at("address"),
                .invitation_key = FromHex(state.at("invitation_key").get<std::string>()),
                .since = Timestamp(Timestamp::duration(state.at("since").get<std::int64_t>()))};
  } catch (const Error& error) {
    if (error.Code() != ErrorCode::kNotFound) {
      throw;
    }
    return std::nullopt;
  }
}

std::vector<Peer> ListPeers() {
  std::vector<Peer> peers;
  for (const std::filesystem::path file : ListFolder(kPeerFolder)) {
    if (file.extension() != kPeerExtension) {
      continue;
    }
    if (std::optional<Peer> peer = FindPeer(file.stem().native())) {
      peers.push_back(std::move(*peer));
    }
  }
  return peers;
}

void SavePeer(const Peer& peer) {
  for (const Peer& other : ListPeers()) {
    if (!peer.fingerprint.empty() && other.fingerprint == peer.fingerprint) {
      RemovePeer(other.name);
    }
  }
  WriteStateFile(PeerPath(peer.name), {{"fingerprint", peer.fingerprint},
                                       {"address", peer.address},
                                       {"invitation_key", ToHex(peer.invitation_key)},
                                       {"since", peer.since.time_since_epoch().count()}});
}

bool RemovePeer(std::string_view name) {
  const std::filesystem::path path = PeerPath(name);
  if (!PathExists(path)) {
    return false;
  }
  RemoveFile(path);
  SyncFolder(kPeerFolder);
  return true;
}

bool Trust::Holds() const {
  if (peer_name.empty()) {
    return true;
  }
  const std::optional<Peer> peer = FindPeer(peer_name);
  return peer && peer->fingerprint == fingerprint;
}

}  // namespace trailgate::remote
