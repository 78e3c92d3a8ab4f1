#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include "remote/listener.h"
#include "remote/remote_store.h"
#include "remote/socket.h"
#include "trail/trail_fixture.h"

namespace trailgate::remote {

inline constexpr const char* kLoopback = "127.0.0.1";

inline std::uint16_t PortOf(const Descriptor& socket) {
  sockaddr_in address = {};
  socklen_t size = sizeof(address);
  getsockname(socket.Get(), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

// One home that sends to its own Manager.
class RemoteFixture : public TrailFixture {
 protected:
  void SetUp() override { Listen(); }

  void Listen(std::vector<AccessRule> rules = {}) {
    listener.reset();
    listener =
        std::make_unique<Listener>(ListenerOptions{kLoopback, host.port, std::move(rules)}, log);
  }

  [[nodiscard]] std::unique_ptr<TrailStore> Store(const std::string& trail = kPrefix,
                                                  const std::string& group = "PUMP") const {
    return OpenRemoteStore(host, {trail, group});
  }

  // Returns the CSN at which the trail ended, or 0 if it was new.
  Csn Connect(std::uint64_t file_bytes = UINT64_MAX) {
    writer = OpenFileTrailWriter({kPrefix, "pump", {100, "first"}, file_bytes}, Store());
    return writer->Recover().value_or(TrailEnd()).source_position.csn;
  }

  struct QuietLog : Log {
    void Info(std::string_view /*message*/) override {}
    void Warning(std::string_view /*message*/) override {}
  } log;
  RemoteHost host{.host = kLoopback, .port = PortOf(ListenOn(kLoopback, 0))};
  std::unique_ptr<Listener> listener;
};

}  // namespace trailgate::remote
