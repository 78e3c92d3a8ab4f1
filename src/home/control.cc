#include "home/control.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "base/error.h"
#include "home/layout.h"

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

bool SendLine(const Descriptor& peer, std::string_view text) {
  const std::string line = std::string(text) + '\n';
  return send(peer.Get(), line.data(), line.size(), MSG_NOSIGNAL) >= 0;
}

// Empty while nothing has come; an empty text once the peer has gone.
std::optional<std::string> ReceiveLine(const Descriptor& peer) {
  const ssize_t size = recv(peer.Get(), nullptr, 0, MSG_PEEK | MSG_TRUNC);
  if (size < 0 && errno == EAGAIN) {
    return std::nullopt;
  }
  std::string line(size < 0 ? 0 : static_cast<std::size_t>(size), '\0');
  if (line.empty() || recv(peer.Get(), line.data(), line.size(), 0) != size) {
    return "";
  }
  if (line.back() == '\n') {
    line.pop_back();
  }
  return line;
}

}  // namespace

ControlRequest::ControlRequest(Descriptor client, std::string text)
    : client_(std::move(client)), text_(std::move(text)) {}

void ControlRequest::Reply(std::string_view text) const {
  SendLine(client_, text);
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
    std::optional<std::string> line = ReceiveLine(client);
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

ControlCall::ControlCall(Descriptor server) : server_(std::move(server)) {}

std::optional<ControlCall> ControlCall::Send(std::string_view group_name,
                                             std::string_view request) {
  const std::filesystem::path path = SocketPath(group_name);
  Descriptor server = NewSocket();
  if (Attach(connect, server, path) && SendLine(server, request)) {
    return ControlCall(std::move(server));
  }
  if (errno == ENOENT || errno == ECONNREFUSED || errno == ECONNRESET || errno == EPIPE) {
    return std::nullopt;
  }
  throw SystemError("send a request to", path.native());
}

std::optional<std::string> ControlCall::PollReply() {
  return ReceiveLine(server_);
}

}  // namespace trailgate
