#include "remote/same_user.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/text.h"

namespace trailgate::remote {
namespace {

constexpr int kMostVisitors = 64;

// The leading zero byte keeps it out of the file system.
sockaddr_un MeetingAddress(const TlsStream& stream) {
  const std::string name = "trailgate/" + ToHex(stream.SharedSecret("same user"));
  sockaddr_un address = {.sun_family = AF_UNIX};
  name.copy(&address.sun_path[1], sizeof(address.sun_path) - 1);
  return address;
}

Descriptor MeetingSocket() {
  Descriptor local(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (local.Get() < 0) {
    throw SystemError("create", "a local socket");
  }
  return local;
}

bool LeadsToOurUser(const Descriptor& local) {
  ucred other = {};
  socklen_t size = sizeof(other);
  return getsockopt(local.Get(), SOL_SOCKET, SO_PEERCRED, &other, &size) == 0 &&
         other.uid == geteuid();
}

}  // namespace

MeetingPoint::MeetingPoint(const TlsStream& stream) : listener_(MeetingSocket()) {
  const sockaddr_un address = MeetingAddress(stream);
  if (bind(listener_.Get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0 ||
      listen(listener_.Get(), kMostVisitors) != 0) {
    throw SystemError("listen on", "a local socket");
  }
}

bool MeetingPoint::ServerIsSameUser() const {
  for (int count = 0; count < kMostVisitors; ++count) {
    const Descriptor visitor(accept4(listener_.Get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (visitor.Get() < 0 || LeadsToOurUser(visitor)) {
      return visitor.Get() >= 0;
    }
  }
  return false;
}

bool ClientIsSameUser(const TlsStream& stream) {
  const sockaddr_un address = MeetingAddress(stream);
  const Descriptor local = MeetingSocket();
  return connect(local.Get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0 &&
         LeadsToOurUser(local);
}

}  // namespace trailgate::remote
