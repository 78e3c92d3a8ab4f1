#include "remote/router.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/pattern.h"
#include "remote/same_user.h"

namespace trailgate::remote {
namespace {

constexpr std::chrono::seconds kTimeForRequest{10};

void CheckAccess(const std::vector<AccessRule>& rules, std::string_view program,
                 const std::string& address) {
  const auto rule = std::ranges::find_if(rules, [&](const AccessRule& candidate) {
    return Matches(Name{candidate.program}, program) && Matches(Name{candidate.address}, address);
  });
  if (rule != rules.end() && !rule->allow) {
    throw HttpRefusal(HttpStatus::kForbidden,
                      fmt::format("an ACCESSRULE denies PROG {} from {}", program, address));
  }
}

std::optional<Trust> Authenticate(const TlsStream& stream) {
  const std::string fingerprint = stream.PeerFingerprint();
  if (fingerprint.empty()) {
    return std::nullopt;
  }
  if (ClientIsSameUser(stream)) {
    return Trust{.fingerprint = fingerprint};
  }
  for (const Peer& peer : ListPeers()) {
    if (peer.fingerprint == fingerprint) {
      return Trust{.fingerprint = fingerprint, .peer_name = peer.name};
    }
  }
  return std::nullopt;
}

}  // namespace

Router::Router(std::vector<Route> routes, std::vector<AccessRule> rules, Log& log)
    : routes_(std::move(routes)), rules_(std::move(rules)), log_(log) {}

void Router::Serve(Connection& connection) const {
  const AcceptedSocket& client = connection.client;
  TlsStream stream(tls_, client.socket.Get(), HostAndPort(client.address, client.port));
  stream.FinishWithin(kTimeForRequest);
  if (!stream.ShakeHandsAsServer()) {
    return;
  }
  try {
    Dispatch(connection, stream);
  } catch (const HttpRefusal& refusal) {
    log_.Warning(fmt::format("Refused a request from {}: {}.", client.address, refusal.Cause()));
    WriteResponse(stream, {.status = refusal.Status(), .body = refusal.Cause() + '\n'});
  }
  stream.Linger();
}

void Router::Dispatch(Connection& connection, TlsStream& stream) const {
  const HttpRequest request = ReadRequest(stream);
  const auto route = std::ranges::find_if(routes_, [&](const Route& candidate) {
    return candidate.method == request.method && candidate.target == request.target;
  });
  const bool found = route != routes_.end();
  if (found) {
    CheckAccess(rules_, route->program, connection.client.address);
  }
  const std::optional<Trust> caller = Authenticate(stream);
  if (!caller && !(found && route->authenticates)) {
    throw HttpRefusal(HttpStatus::kUnauthorized,
                      "the client is not a paired home; ADD PEER pairs two homes");
  }
  if (!found) {
    throw HttpRefusal(HttpStatus::kNotFound, "this release knows no such request");
  }
  connection.authenticated = caller.has_value();
  route->serve({request, stream, caller});
}

}  // namespace trailgate::remote
