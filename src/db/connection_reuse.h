#pragma once

#include <memory>
#include <string>

namespace trailgate {

// While one of these lives, a connection that has been let go serves whoever next opens the same
// database. It is for commands that take many short steps, each with connections of its own.
class ConnectionReuse {
 public:
  ConnectionReuse();
  ConnectionReuse(const ConnectionReuse&) = delete;
  ConnectionReuse& operator=(const ConnectionReuse&) = delete;
  ~ConnectionReuse();

  // Closes those that nobody has wanted for a few seconds.
  static void CloseStale();

  // The rest is for connectors, and for any thread. `key` tells databases and logins apart.
  [[nodiscard]] static bool IsOn();
  static void Keep(std::string key, std::shared_ptr<void> connection);
  // Null if there is none.
  [[nodiscard]] static std::shared_ptr<void> Take(const std::string& key);
};

}  // namespace trailgate
