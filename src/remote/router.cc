#include "remote/router.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include <algorithm>

#include "model/pattern.h"
#include "remote/plain_stream.h"
#include "remote/same_user.h"

namespace trailgate::remote {
namespace {

constexpr std::chrono::seconds kTimeForRequest{10};
constexpr std::chrono::seconds kTimeForResponse{30};
constexpr char kTlsHandshakeRecord = 22;
constexpr std::string_view kPeerPrefix = "/peer/";
// What ACCESSRULE calls the console, the API and the metrics.
constexpr std::string_view kWebProgram = "API";
// They must leave the server's other connections to the senders of trails.
constexpr int kMostWebCallers = 32;
// So that readers who wait for a frozen group cannot keep anyone from stopping it.
constexpr int kPlacesForAdministrators = 8;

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

Router::Router(std::vector<Route> routes, std::vector<AccessRule> rules, WebSite* site,
               const std::string& listen_address, Log& log)
    : site_(site), routes_(std::move(routes)), rules_(std::move(rules)), log_(log) {
  if (site_ != nullptr) {
    certificate_ = std::make_unique<WebCertificate>(listen_address);
    tls_.ServeWebClientsWith(*certificate_);
  }
}

void Router::Serve(Connection& connection) const {
  const AcceptedSocket& client = connection.client;
  const std::string peer = HostAndPort(client.address, client.port);
  PlainStream plain(client.socket.Get(), peer);
  plain.FinishWithin(kTimeForRequest);
  const std::optional<char> first = plain.Peek();
  if (!first) {
    return;
  }
  if (*first != kTlsHandshakeRecord) {
    Answer(connection, plain, nullptr);
    return;
  }
  TlsStream stream(tls_, client.socket.Get(), peer);
  stream.FinishWithin(plain.TimeLeft());
  stream.ShakeHandsAsServer();
  Answer(connection, stream, &stream);
}

void Router::Answer(Connection& connection, ByteStream& stream, TlsStream* tls) const {
  const std::string& address = connection.client.address;
  try {
    const HttpRequest request = ReadRequest(stream);
    const bool for_site = site_ != nullptr && !request.target.starts_with(kPeerPrefix);
    if (tls == nullptr && !(for_site && IsLoopbackAddress(address))) {
      throw HttpRefusal(HttpStatus::kBadRequest, "this request needs https://");
    }
    if (for_site) {
      ServeWeb(connection, stream, request, tls != nullptr);
    } else {
      ServePeer(connection, *tls, request);
    }
  } catch (const HttpRefusal& refusal) {
    log_.Warning(fmt::format("Refused a request from {}: {}.", address, refusal.Cause()));
    WriteResponse(stream, {.status = refusal.Status(), .body = refusal.Cause() + '\n'});
  }
  stream.Linger();
}

void Router::ServeWeb(Connection& connection, ByteStream& stream, const HttpRequest& request,
                      bool encrypted) const {
  CheckAccess(rules_, kWebProgram, connection.client.address);
  bool counted = false;
  const absl::Cleanup leave = [&] { web_callers_ -= counted ? 1 : 0; };
  const auto admit = [&](bool is_administrator) {
    counted = true;
    const int most = kMostWebCallers - (is_administrator ? 0 : kPlacesForAdministrators);
    if (++web_callers_ > most) {
      throw HttpRefusal(HttpStatus::kUnavailable,
                        fmt::format("{} requests are being served already", most),
                        "try again in a moment");
    }
    connection.authenticated = true;
  };
  const HttpResponse response =
      site_->Answer({request, connection.client.address, encrypted, *certificate_, log_, admit});
  stream.FinishWithin(kTimeForResponse);
  WriteResponse(stream, response);
}

void Router::ServePeer(Connection& connection, TlsStream& stream,
                       const HttpRequest& request) const {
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
