#include "home/control.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "base/error.h"
#include "base/stop.h"
#include "home/layout.h"
#include "home/packet.h"

namespace trailgate {
namespace {

// Keeps clients that connect and never speak from using up the group's descriptors.
constexpr std::size_t kMaxSilentClients = 32;

std::filesystem::path SocketPath(std::string_view group_name) {
  return GroupPath(kProcessFolder, group_name, ".sock");
}

// Packets arrive whole, so neither side keeps half a line.
Descriptor NewSocket() {
  Descriptor created(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (created.Get() < 0) {
    throw SystemError("create", "a control socket");
  }
  return created;
}

// `call` is bind or connect.
bool Attach(decltype(&connect) call, const Descriptor& socket, const std::filesystem::path& path) {
  sockaddr_un address = {.sun_family = AF_UNIX};
  path.native().copy(address.sun_path, sizeof(address.sun_path) - 1);
  return call(socket.Get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0;
}

}  // namespace

ControlRequest::ControlRequest(Descriptor client, std::string text)
    : client_(std::move(client)), text_(std::move(text)) {}

void ControlRequest::Reply(std::string_view text) const {
  SendPacket(client_, text);
}

bool ControlRequest::Abandoned() const {
  pollfd watched = {client_.Get(), 0, 0};
  return poll(&watched, 1, 0) > 0;
}

ControlServer::ControlServer(std::string_view group_name) : listener_(NewSocket()) {
  const std::filesystem::path path = WithFolder(SocketPath(group_name));
  unlink(path.c_str());
  // The mode is set first, so that the name never exists with a wider one.
  if (fchmod(listener_.Get(), 0600) != 0 || !Attach(bind, listener_, path) ||
      listen(listener_.Get(), SOMAXCONN) != 0) {
    throw SystemError("listen on", path.native());
  }
}

std::vector<ControlRequest> ControlServer::Poll() {
  std::vector<Descriptor> clients = std::exchange(silent_clients_, {});
  while (clients.size() < 2 * kMaxSilentClients) {
    const int client = accept4(listener_.Get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (client < 0) {
      break;
    }
    clients.emplace_back(client);
  }
  std::vector<ControlRequest> requests;
  for (Descriptor& client : clients) {
    std::optional<std::string> line = ReceivePacket(client);
    if (!line) {
      silent_clients_.push_back(std::move(client));
    } else if (!line->empty()) {
      requests.emplace_back(std::move(client), std::move(*line));
    }
  }
  if (silent_clients_.size() > kMaxSilentClients) {
    silent_clients_.erase(silent_clients_.begin(), silent_clients_.end() - kMaxSilentClients);
  }
  return requests;
}

void ControlServer::Wait(int interrupt, Milliseconds timeout) const {
  std::vector<pollfd> watched = {{interrupt, POLLIN, 0}, {listener_.Get(), POLLIN, 0}};
  watched.reserve(watched.size() + silent_clients_.size());
  for (const Descriptor& client : silent_clients_) {
    watched.push_back({client.Get(), POLLIN, 0});
  }
  poll(watched.data(), watched.size(), static_cast<int>(timeout.count()));
}

ControlCall::ControlCall(Descriptor server) : server_(std::move(server)) {}

std::optional<ControlCall> ControlCall::Send(std::string_view group_name,
                                             std::string_view request) {
  const std::filesystem::path path = SocketPath(group_name);
  Descriptor server = NewSocket();
  if (Attach(connect, server, path) && SendPacket(server, request)) {
    return ControlCall(std::move(server));
  }
  if (errno == ENOENT || errno == ECONNREFUSED || errno == ECONNRESET || errno == EPIPE) {
    return std::nullopt;
  }
  throw SystemError("send a request to", path.native());
}

std::optional<std::string> ControlCall::PollReply() {
  return ReceivePacket(server_);
}

std::optional<std::string> ControlCall::AwaitReply(Milliseconds timeout) {
  WaitUntilReady(server_.Get(), WaitFor::kInput, timeout);
  return PollReply();
}

pid_t ControlCall::Listener() const {
  ucred peer = {};
  socklen_t size = sizeof(peer);
  return getsockopt(server_.Get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 ? peer.pid : 0;
}

}  // namespace trailgate
