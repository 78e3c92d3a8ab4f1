#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/error.h"

// The homes that this one trusts, a file each in dircrd/peers/. Nothing is cached, so a change
// reaches running processes at once.
namespace trailgate::remote {

struct Peer {
  // In upper case. It means something only in this home.
  std::string name;
  // Of its key. Empty while it has only been invited.
  std::string fingerprint;
  // The host and port at which we paired with it. Empty if it came to us.
  std::string address;
  // Derived from the password of an open invitation; otherwise empty.
  std::string invitation_key;
  // When it was paired or invited.
  Timestamp since;
};

// Returns the name in upper case, or throws kInvalidInput, placed at `where`.
[[nodiscard]] std::string CheckedPeerName(std::string_view name, const Location& where);

[[nodiscard]] std::optional<Peer> FindPeer(std::string_view name);

// Sorted by name.
[[nodiscard]] std::vector<Peer> ListPeers();

// The caller of this and of RemovePeer() holds LockSecrets().
// Forgets any other name of the same home, so that removing a peer always ends its access.
void SavePeer(const Peer& peer);

// Returns false if there was none.
bool RemovePeer(std::string_view name);

// Why the other end of a connection is trusted.
struct Trust {
  std::string fingerprint;
  // Empty for a process of our own user on this host.
  std::string peer_name;

  // False once the peer has been removed.
  [[nodiscard]] bool Holds() const;
};

}  // namespace trailgate::remote
