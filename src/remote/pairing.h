#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "base/log.h"
#include "model/remote_host.h"
#include "remote/peers.h"
#include "remote/route.h"

// One home makes a password, and the other presents it. The password never travels: each side
// sends a MAC of the connection's own secret under it, which is of no use on any other connection,
// and then pins the key that it saw in the handshake.
namespace trailgate::remote {

inline constexpr std::chrono::minutes kInvitationLife{15};

[[nodiscard]] bool IsInvited(const Peer& peer);

// Returns the password, which works once. This and PairWith() throw kInUse if `name` is paired.
[[nodiscard]] std::string Invite(const std::string& name);

Peer PairWith(const std::string& name, const RemoteHost& host, std::string_view password);

[[nodiscard]] Route PairingRoute(Log& log);

}  // namespace trailgate::remote
