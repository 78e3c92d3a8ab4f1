#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "remote/listener.h"
#include "remote/tls_stream.h"
#include "remote/trail_claim.h"

namespace trailgate::remote {

struct Sender {
  std::string trail;
  TrailOwner owner;
  std::string instance;
  // A task's spool belongs to whoever is sending to it.
  bool claims_trail = true;
  const TlsStream* stream = nullptr;
  Timestamp since = Now();
  std::atomic<std::uint64_t> frames = 0;
  std::atomic<std::uint64_t> bytes = 0;
};

// The connections that are writing trails: at most one for each trail.
class Senders {
 public:
  // The right to write a trail. Giving it up lets a successor in, so it must outlive the store.
  class Seat {
   public:
    // Takes over at once from the sender's own earlier connection, and from a copy of its home that
    // has gone quiet. Throws kFenced if the trail is another's, or such a copy is alive.
    Seat(Senders& senders, std::shared_ptr<const Sender> sender);
    Seat(const Seat&) = delete;
    Seat& operator=(const Seat&) = delete;
    ~Seat();

   private:
    Senders& senders_;
    std::shared_ptr<const Sender> sender_;
  };

  [[nodiscard]] std::vector<SenderInfo> List() const;

 private:
  // Returns who is in the way, or null once `sender` is seated.
  [[nodiscard]] std::shared_ptr<const Sender> TrySeat(const std::shared_ptr<const Sender>& sender);
  [[nodiscard]] bool IsSeated(const std::shared_ptr<const Sender>& sender) const;
  void RequireQuiet(const std::shared_ptr<const Sender>& incumbent) const;
  void Unseat(const std::shared_ptr<const Sender>& incumbent) const;

  mutable std::mutex mutex_;
  std::vector<std::shared_ptr<const Sender>> seated_;
};

}  // namespace trailgate::remote
