#include "remote/socket.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <future>
#include <memory>
#include <system_error>
#include <thread>

#include "base/error.h"
#include "base/stop.h"
#include "home/wake_event.h"

namespace trailgate::remote {
namespace {

constexpr int kSocketFlags = SOCK_NONBLOCK | SOCK_CLOEXEC;
constexpr std::chrono::seconds kLongestLookUp{30};

struct LookUp {
  std::shared_ptr<addrinfo> addresses;
  std::string failure;
};

// getaddrinfo() cannot be interrupted, so it gets a thread that we can walk away from.
LookUp Resolve(const std::string& host, std::uint16_t port) {
  const auto done = std::make_shared<WakeEvent>();
  std::promise<LookUp> promise;
  std::future<LookUp> result = promise.get_future();
  std::thread([host, port, done, promise = std::move(promise)]() mutable {
    const addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    const int status = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found);
    promise.set_value(status == 0 ? LookUp{.addresses = {found, freeaddrinfo}}
                                  : LookUp{.failure = gai_strerror(status)});
    done->Set();
  }).detach();
  if (!WaitUntilReady(done->Fd(), WaitFor::kInput, kLongestLookUp)) {
    return {.failure = "the name server does not answer"};
  }
  return result.get();
}

void TurnOn(const Descriptor& socket, int level, int option) {
  const int on = 1;
  setsockopt(socket.Get(), level, option, &on, sizeof(on));
}

// Returns 0, or the number of the error.
int AwaitConnection(const Descriptor& socket, const addrinfo& address, Milliseconds timeout) {
  if (socket.Get() < 0 ||
      (connect(socket.Get(), address.ai_addr, address.ai_addrlen) != 0 && errno != EINPROGRESS)) {
    return errno;
  }
  if (!WaitUntilReady(socket.Get(), WaitFor::kRoom, timeout)) {
    return ETIMEDOUT;
  }
  int failure = 0;
  socklen_t size = sizeof(failure);
  return getsockopt(socket.Get(), SOL_SOCKET, SO_ERROR, &failure, &size) == 0 ? failure : errno;
}

}  // namespace

std::string HostAndPort(const std::string& host, std::uint16_t port) {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

bool IsIpAddress(const std::string& text) {
  in6_addr address = {};
  return inet_pton(AF_INET, text.c_str(), &address) == 1 ||
         inet_pton(AF_INET6, text.c_str(), &address) == 1;
}

bool IsLoopbackAddress(const std::string& text) {
  in6_addr address = {};
  if (inet_pton(AF_INET6, text.c_str(), &address) == 1) {
    return IN6_IS_ADDR_LOOPBACK(&address);
  }
  return text.starts_with("127.") && IsIpAddress(text);
}

Descriptor ListenOn(const std::string& address, std::uint16_t port) {
  const auto cannot = [&](std::string_view reason) {
    return fmt::format("cannot listen on {}: {}", HostAndPort(address, port), reason);
  };
  const std::string correct = "correct LISTENADDRESS or PORT in dirprm/mgr.prm";
  const LookUp found = Resolve(address, port);
  if (!found.addresses) {
    throw Error(ErrorCode::kInvalidInput, cannot(found.failure), correct);
  }
  Descriptor listener(socket(found.addresses->ai_family, SOCK_STREAM | kSocketFlags, 0));
  if (listener.Get() < 0) {
    throw SystemError("create", "a socket");
  }
  // The connections of a Manager that was killed must not keep its successor out.
  TurnOn(listener, SOL_SOCKET, SO_REUSEADDR);
  if (bind(listener.Get(), found.addresses->ai_addr, found.addresses->ai_addrlen) == 0 &&
      listen(listener.Get(), SOMAXCONN) == 0) {
    return listener;
  }
  if (errno == EADDRINUSE) {
    throw Error(ErrorCode::kInUse, cannot("the port is in use"),
                "stop the program that has it, or choose another PORT in dirprm/mgr.prm");
  }
  throw Error(ErrorCode::kIo, cannot(std::generic_category().message(errno)), correct);
}

std::optional<AcceptedSocket> AcceptFrom(const Descriptor& listener) {
  sockaddr_in6 client = {};
  socklen_t size = sizeof(client);
  auto* const generic = reinterpret_cast<sockaddr*>(&client);
  Descriptor socket(accept4(listener.Get(), generic, &size, kSocketFlags));
  if (socket.Get() < 0) {
    if (errno == EAGAIN || errno == ECONNABORTED) {
      return std::nullopt;
    }
    throw SystemError("accept", "a connection");
  }
  TurnOn(socket, IPPROTO_TCP, TCP_NODELAY);
  std::array<char, NI_MAXHOST> text = {};
  getnameinfo(generic, size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
  std::string address = text.data();
  if (client.sin6_family == AF_INET6 && IN6_IS_ADDR_V4MAPPED(&client.sin6_addr)) {
    address.erase(0, address.rfind(':') + 1);
  }
  // Both families keep the port in the same place.
  return AcceptedSocket{std::move(socket), std::move(address), ntohs(client.sin6_port)};
}

Descriptor ConnectTo(const RemoteHost& host) {
  LookUp found = Resolve(host.host, host.port);
  for (const addrinfo* next = found.addresses.get(); next != nullptr; next = next->ai_next) {
    Descriptor connection(socket(next->ai_family, SOCK_STREAM | kSocketFlags, 0));
    const int failure = AwaitConnection(connection, *next, host.timeout);
    if (failure == 0) {
      TurnOn(connection, IPPROTO_TCP, TCP_NODELAY);
      return connection;
    }
    found.failure = std::generic_category().message(failure);
  }
  throw Error(ErrorCode::kUnavailable,
              fmt::format("cannot connect to the Manager at {}: {}",
                          HostAndPort(host.host, host.port), found.failure),
              "check that Manager runs there, that its PORT and LISTENADDRESS match RMTHOST, and "
              "that no firewall is in the way",
              host.where);
}

}  // namespace trailgate::remote
