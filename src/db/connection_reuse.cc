#include "db/connection_reuse.h"

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

#include "base/clock.h"

namespace trailgate {
namespace {

// Too short for a link to have been dropped for its silence.
constexpr Milliseconds kLongestIdle{3000};

struct IdleConnection {
  std::string key;
  std::shared_ptr<void> connection;
  Deadline stale{kLongestIdle};
};

struct IdleConnections {
  std::mutex mutex;
  int users = 0;
  std::vector<IdleConnection> kept;
};

IdleConnections& Idle() {
  static IdleConnections idle;
  return idle;
}

}  // namespace

ConnectionReuse::ConnectionReuse() {
  const std::scoped_lock lock(Idle().mutex);
  ++Idle().users;
}

ConnectionReuse::~ConnectionReuse() {
  const std::scoped_lock lock(Idle().mutex);
  if (--Idle().users == 0) {
    Idle().kept.clear();
  }
}

void ConnectionReuse::CloseStale() {
  const std::scoped_lock lock(Idle().mutex);
  std::erase_if(Idle().kept, [](const IdleConnection& idle) { return idle.stale.Passed(); });
}

bool ConnectionReuse::IsOn() {
  const std::scoped_lock lock(Idle().mutex);
  return Idle().users > 0;
}

void ConnectionReuse::Keep(std::string key, std::shared_ptr<void> connection) {
  const std::scoped_lock lock(Idle().mutex);
  if (Idle().users > 0) {
    Idle().kept.push_back({std::move(key), std::move(connection)});
  }
}

std::shared_ptr<void> ConnectionReuse::Take(const std::string& key) {
  CloseStale();
  const std::scoped_lock lock(Idle().mutex);
  std::vector<IdleConnection>& kept = Idle().kept;
  const auto found = std::ranges::find(kept, key, &IdleConnection::key);
  if (found == kept.end()) {
    return nullptr;
  }
  std::shared_ptr<void> connection = std::move(found->connection);
  kept.erase(found);
  return connection;
}

}  // namespace trailgate
