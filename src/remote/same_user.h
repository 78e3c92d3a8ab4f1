#pragma once

#include "base/file.h"
#include "remote/tls_stream.h"

// Tells whether both ends of a TLS connection are processes of one user on one host.
//
// They meet at an abstract Unix socket whose name only they can derive, and there the kernel tells
// each who the other is. So there is no key file to share or to steal, and no name that another
// user could take first. Asking who owns the TCP socket would not do: a tunnel that the user runs
// would vouch for anyone who came through it.
namespace trailgate::remote {

// The client makes one after the handshake, and before its request.
class MeetingPoint {
 public:
  explicit MeetingPoint(const TlsStream& stream);

  // To be asked once, after the server's response.
  [[nodiscard]] bool ServerIsSameUser() const;

 private:
  Descriptor listener_;
};

// The server asks this after it has read a request.
[[nodiscard]] bool ClientIsSameUser(const TlsStream& stream);

}  // namespace trailgate::remote
