#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"

// Texts of any length over a local SOCK_SEQPACKET socket, without ever waiting for the peer.
namespace trailgate {

// False, with errno set, if it could not be sent.
bool SendPacket(const Descriptor& peer, std::string_view text);

// Empty while nothing has come; an empty text once the peer has gone.
[[nodiscard]] std::optional<std::string> ReceivePacket(const Descriptor& peer);

}  // namespace trailgate
