#include "apply/connection_pool.h"

#include <utility>

#include "base/clock.h"

namespace trailgate {
namespace {

// A pooler or proxy at its limit stalls or drops a connection, and refuses nothing. If the server
// itself is gone, the first connection will tell.
std::unique_ptr<Target> TryToOpenPeer(const Target* first) try {
  return first->OpenPeer();
} catch (const Error& error) {
  if (error.Code() == ErrorCode::kStopped) {
    throw;
  }
  return nullptr;
}

}  // namespace

const std::vector<Target*>& ConnectionPool::Ready() {
  while (!opening_.empty() &&
         opening_.front().wait_for(Milliseconds(0)) == std::future_status::ready) {
    std::future<std::unique_ptr<Target>> opened = std::move(opening_.front());
    opening_.erase(opening_.begin());
    if (std::unique_ptr<Target> peer = opened.get()) {
      open_.push_back(peers_.emplace_back(std::move(peer)).get());
    } else {
      was_declined_ = true;
    }
  }
  return open_;
}

const std::vector<Target*>& ConnectionPool::Settled() {
  for (const auto& peer : opening_) {
    peer.wait();
  }
  return Ready();
}

void ConnectionPool::GrowTo(std::size_t count) {
  while (!was_declined_ && open_.size() + opening_.size() < count) {
    opening_.push_back(std::async(std::launch::async, TryToOpenPeer, &First()));
  }
}

}  // namespace trailgate
