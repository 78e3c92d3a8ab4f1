#include "remote/pairing.h"

#include <fmt/core.h>
#include <openssl/crypto.h>

#include "base/cipher.h"
#include "base/text.h"
#include "home/keys.h"
#include "remote/client.h"

namespace trailgate::remote {
namespace {

constexpr std::string_view kPairingTarget = "/peer/v1/pair";
// Whoever sees a proof can try passwords against it at leisure, so there must be too many to try.
constexpr std::size_t kPasswordBytes = 16;
constexpr std::string_view kGuestRole = "pairing guest";
constexpr std::string_view kHostRole = "pairing host";

std::string InvitationKey(std::string_view password) {
  return DeriveKey(LowerCase(password), "invitation");
}

std::string Proof(std::string_view key, const TlsStream& stream, std::string_view role) {
  return ToHex(DeriveKey(key, stream.SharedSecret(role)));
}

bool SameProof(std::string_view left, std::string_view right) {
  return left.size() == right.size() && CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

void RequireUnpaired(const std::string& name) {
  const std::optional<Peer> peer = FindPeer(name);
  if (peer && !peer->fingerprint.empty()) {
    throw Error(ErrorCode::kInUse,
                fmt::format("peer {} is paired already, for trails in both directions", name),
                fmt::format("choose another name, or run DELETE PEER {} first", name));
  }
}

// Returns false if it has been used, replaced or deleted since it was read.
bool UseUp(const Peer& invited, const std::string& fingerprint) {
  const File lock = LockSecrets();
  const std::optional<Peer> current = FindPeer(invited.name);
  if (!current || current->invitation_key != invited.invitation_key) {
    return false;
  }
  SavePeer({.name = invited.name, .fingerprint = fingerprint, .since = Now()});
  return true;
}

// Returns the invitation that the request proves knowledge of. A stranger never gets the lock.
Peer Redeem(const Call& call) {
  const std::string fingerprint = call.stream.PeerFingerprint();
  for (const Peer& peer : ListPeers()) {
    if (!fingerprint.empty() && IsInvited(peer) &&
        SameProof(call.request.body, Proof(peer.invitation_key, call.stream, kGuestRole)) &&
        UseUp(peer, fingerprint)) {
      return peer;
    }
  }
  throw HttpRefusal(HttpStatus::kUnauthorized, "the pairing password is wrong, used or expired");
}

}  // namespace

bool IsInvited(const Peer& peer) {
  return !peer.invitation_key.empty() && Now() < peer.since + kInvitationLife;
}

std::string Invite(const std::string& name) {
  const File lock = LockSecrets();
  RequireUnpaired(name);
  std::string password = ToHex(RandomBytes(kPasswordBytes));
  SavePeer({.name = name, .invitation_key = InvitationKey(password), .since = Now()});
  return password;
}

Peer PairWith(const std::string& name, const RemoteHost& host, std::string_view password) {
  RequireUnpaired(name);
  const std::string key = InvitationKey(password);
  Client client(host);
  const TlsStream& stream = client.Stream();
  const HttpResponse response = client.Send({.method = "POST",
                                             .target = std::string(kPairingTarget),
                                             .body = Proof(key, stream, kGuestRole)});
  if (response.status != HttpStatus::kOk && response.status != HttpStatus::kUnauthorized) {
    throw client.Unexpected(response);
  }
  if (!SameProof(response.body, Proof(key, stream, kHostRole))) {
    throw Error(ErrorCode::kLoginRefused,
                fmt::format("{} does not know that password: it is mistyped, used or expired, or "
                            "was made by another home",
                            stream.Peer()),
                "run ADD PEER name in the other home again, and use the password that it prints",
                host.where);
  }
  Peer peer{.name = name,
            .fingerprint = stream.PeerFingerprint(),
            .address = client.Address(),
            .since = Now()};
  const File lock = LockSecrets();
  SavePeer(peer);
  return peer;
}

Route PairingRoute(Log& log) {
  const auto serve = [&log](const Call& call) {
    const Peer invited = Redeem(call);
    log.Info(fmt::format("Paired with peer {} at {}, whose key is {}.", invited.name,
                         call.stream.Peer(), call.stream.PeerFingerprint()));
    WriteResponse(call.stream, {.body = Proof(invited.invitation_key, call.stream, kHostRole)});
  };
  return {.method = "POST",
          .target = kPairingTarget,
          .program = kSenderProgram,
          .authenticates = true,
          .serve = serve};
}

}  // namespace trailgate::remote
