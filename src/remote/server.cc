#include "remote/server.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/clock.h"
#include "base/error.h"

namespace trailgate::remote {
namespace {

constexpr int kMostStrangers = 64;
// Bounds memory against a trusted home too. It leaves room for all senders and all strangers.
constexpr std::size_t kMostConnections = 300;
// Without it, a lack of descriptors or threads would make the accepting thread spin.
constexpr Milliseconds kPauseAfterShortage{100};

void CutConnection(const Connection& connection) {
  shutdown(connection.client.socket.Get(), SHUT_RDWR);
}

}  // namespace

Server::Server(Descriptor listener, Handler serve, Log& log)
    : listener_(std::move(listener)),
      serve_(std::move(serve)),
      log_(log),
      acceptor_([this] { Run(); }) {}

Server::~Server() {
  closing_ = true;
  wake_.Set();
  acceptor_.join();
  for (const Worker& worker : workers_) {
    CutConnection(worker.connection);
  }
  workers_.clear();
}

void Server::Run() {
  while (!closing_) {
    std::array<pollfd, 2> watched = {{{listener_.Get(), POLLIN, 0}, {wake_.Fd(), POLLIN, 0}}};
    poll(watched.data(), watched.size(), -1);
    wake_.Clear();
    workers_.remove_if([](const Worker& worker) { return worker.finished.load(); });
    try {
      if (std::optional<AcceptedSocket> client = AcceptFrom(listener_)) {
        Admit(std::move(*client));
      }
    } catch (const std::exception& error) {
      log_.Warning(fmt::format("A connection could not be taken: {}", error.what()));
      std::this_thread::sleep_for(kPauseAfterShortage);
    }
  }
}

void Server::Admit(AcceptedSocket client) {
  MakeRoomForStranger();
  if (workers_.size() >= kMostConnections) {
    log_.Warning(fmt::format("Dropped a connection from {}: there are {} already.", client.address,
                             kMostConnections));
    return;
  }
  std::list<Worker> added(1);
  Worker& worker = added.front();
  worker.connection.client = std::move(client);
  worker.thread = std::jthread([this, &worker] { Work(worker); });
  workers_.splice(workers_.end(), added);
}

void Server::MakeRoomForStranger() {
  std::map<std::string, int> places;
  int strangers = 0;
  int most = 0;
  for (const Worker& worker : workers_) {
    if (!worker.connection.authenticated) {
      ++strangers;
      most = std::max(most, ++places[worker.connection.client.address]);
    }
  }
  if (strangers < kMostStrangers) {
    return;
  }
  const auto oldest = std::ranges::find_if(workers_, [&](const Worker& worker) {
    return !worker.connection.authenticated && places[worker.connection.client.address] == most;
  });
  if (oldest != workers_.end()) {
    CutConnection(oldest->connection);
    workers_.erase(oldest);
  }
}

void Server::Work(Worker& worker) {
  const auto warn = [&](std::string_view cause) {
    log_.Warning(
        fmt::format("Dropped a connection from {}: {}.", worker.connection.client.address, cause));
  };
  try {
    serve_(worker.connection);
  } catch (const Error& error) {
    if (error.Code() != ErrorCode::kStopped && !closing_) {
      warn(error.Cause());
    }
  } catch (const std::exception& error) {
    warn(error.what());
  }
  worker.finished = true;
  wake_.Set();
}

}  // namespace trailgate::remote
