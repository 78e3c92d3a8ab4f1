#pragma once

#include <cstddef>
#include <cstdint>

#include "connectors/postgres/feed.h"
#include "connectors/postgres/slot.h"

namespace trailgate::postgres {

// Reads a backlog through the SQL interface, one stretch of log at a time. The server sends each
// stretch in bulk, which is several times faster than the stream. It ends when the backlog does,
// or as soon as the stream would do better.
//
// It only ever peeks, and advances the slot afterwards: a "get" would confirm changes before they
// are in the trail.
class PeekFeed : public Feed {
 public:
  [[nodiscard]] static bool AdvancesSafely(int server_version);

  // Whether a backlog is large enough, and decoding it cheap and safe enough, for this route.
  [[nodiscard]] static bool Suits(int server_version, const SlotState& slot, Lsn position,
                                  const Traffic& recent);

  PeekFeed(const DatabaseAddress& address, Slot& slot, Lsn position, Lsn confirmed);

  Item Next(Storage& storage) override;
  void Wait(Milliseconds timeout) override;
  void Confirm(Lsn lsn) override;
  void Close() override {}

  // Once it has ended: how long another would be likely to fare no better.
  [[nodiscard]] std::chrono::seconds RestAfterwards() const { return rest_; }

 private:
  enum class State : std::uint8_t { kIdle, kDecoding, kReceiving, kPausing, kEnded };

  void StartPeek();
  void GiveUp(std::chrono::seconds rest);
  [[nodiscard]] Item Receive(Storage& storage);
  [[nodiscard]] Item FinishPeek();

  Connection connection_;
  Slot& slot_;
  Lsn position_;
  Lsn confirmed_;
  State state_ = State::kIdle;
  std::uint64_t stretch_bytes_;
  Lsn stretch_end_ = 0;
  bool is_last_stretch_ = false;
  // This stretch goes as far as is allowed, but ends with its first transaction.
  bool seeks_commit_ = false;
  bool copy_began_ = false;
  // Of this stretch, or between two, of the last.
  Traffic traffic_;
  Deadline decoding_deadline_;
  std::chrono::seconds rest_{0};
};

}  // namespace trailgate::postgres
