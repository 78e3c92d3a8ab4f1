#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <thread>

#include "base/log.h"
#include "home/wake_event.h"
#include "remote/socket.h"

namespace trailgate::remote {

struct Connection {
  AcceptedSocket client;
  // Until this is set, the connection may be dropped to make room for another.
  std::atomic<bool> authenticated = false;
};

// Accepts connections, and serves each on a thread of its own. Strangers share a fixed number of
// places, and the address that holds the most loses its oldest, so a flood cannot lock others out.
class Server {
 public:
  using Handler = std::function<void(Connection& connection)>;

  // What `serve` throws is logged.
  Server(Descriptor listener, Handler serve, Log& log);

  // Cuts every connection, and waits for its handler.
  ~Server();

 private:
  struct Worker {
    Connection connection;
    std::atomic<bool> finished = false;
    std::jthread thread;
  };

  void Run();
  void Admit(AcceptedSocket client);
  void MakeRoomForStranger();
  void Work(Worker& worker);

  Descriptor listener_;
  Handler serve_;
  Log& log_;
  WakeEvent wake_;
  std::atomic<bool> closing_ = false;
  // Oldest first. Only the accepting thread changes the list.
  std::list<Worker> workers_;
  std::thread acceptor_;
};

}  // namespace trailgate::remote
