#include "remote/client.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "remote/socket.h"

namespace trailgate::remote {
namespace {

constexpr std::size_t kLongestForeignText = 1000;

}  // namespace

Client::Client(const RemoteHost& host)
    : host_(host),
      socket_(ConnectTo(host)),
      stream_(tls_, socket_.Get(), "the Manager at " + HostAndPort(host.host, host.port)) {
  stream_.FinishWithin(host.timeout);
  stream_.ShakeHandsAsClient();
}

HttpResponse Client::Send(const HttpRequest& request) {
  const MeetingPoint meeting(stream_);
  HttpResponse response = Ask(stream_, Address(), request);
  same_user_ = meeting.ServerIsSameUser();
  if (response.status == HttpStatus::kForbidden) {
    throw Error(ErrorCode::kLoginRefused,
                fmt::format("{} refuses: {}", stream_.Peer(), Printable(response.body)),
                "allow this address with an ACCESSRULE in that home's dirprm/mgr.prm", host_.where);
  }
  return response;
}

Trust Client::VerifyServer() const {
  const std::string fingerprint = stream_.PeerFingerprint();
  if (same_user_) {
    return {.fingerprint = fingerprint};
  }
  const std::vector<Peer> peers = ListPeers();
  // One peer must not be able to stand in for another.
  const auto expected = std::ranges::find(peers, Address(), &Peer::address);
  if (expected != peers.end() && expected->fingerprint != fingerprint) {
    throw Error(ErrorCode::kLoginRefused,
                fmt::format("{} does not have the key of peer {}, which was paired at that address",
                            stream_.Peer(), expected->name),
                fmt::format("find out who answers there; if that home was rebuilt, run DELETE PEER "
                            "{} and pair again with ADD PEER",
                            expected->name),
                host_.where);
  }
  const auto known = std::ranges::find(peers, fingerprint, &Peer::fingerprint);
  if (fingerprint.empty() || known == peers.end()) {
    throw NotPaired();
  }
  return {.fingerprint = fingerprint, .peer_name = known->name};
}

std::string Client::Address() const {
  return LowerCase(HostAndPort(host_.host, host_.port));
}

Error Client::NotPaired() const {
  return {ErrorCode::kLoginRefused, fmt::format("this home is not paired with {}", stream_.Peer()),
          fmt::format("run ADD PEER name in that home, which prints a password; then here: "
                      "ADD PEER name, RMTHOST {}, MGRPORT {}, PASSWORD password",
                      host_.host, host_.port),
          host_.where};
}

Error Client::Unexpected(const HttpResponse& response) const {
  return {ErrorCode::kNotSupported,
          fmt::format("{} answered with status {}: {}", stream_.Peer(),
                      static_cast<int>(response.status), Printable(response.body)),
          "check that MGRPORT is the PORT of a Trailgate Manager of this release", host_.where};
}

std::string Printable(std::string_view text) {
  std::string line(text.substr(0, std::min(text.find_last_not_of('\n') + 1, kLongestForeignText)));
  std::ranges::replace_if(
      line, [](unsigned char byte) { return byte < ' ' || byte > '~'; }, '?');
  return line;
}

}  // namespace trailgate::remote
