#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/storage.h"
#include "connectors/postgres/connection.h"
#include "connectors/postgres/log_position.h"

namespace trailgate::postgres {

// One route by which pgoutput messages arrive from a slot.
class Feed {
 public:
  struct Item {
    enum class Kind : std::uint8_t {
      kMessage,
      kProgress,  // every commit that starts before `reached` has been sent
      kNothingYet,
      kEnd,  // like kProgress, and this feed has no more; always between transactions
    };

    Kind kind = Kind::kNothingYet;
    std::string_view message;
    Lsn reached = 0;
  };

  virtual ~Feed() = default;

  // A message is placed in `storage`.
  [[nodiscard]] virtual Item Next(Storage& storage) = 0;

  // Returns early when Next() may have more.
  virtual void Wait(Milliseconds timeout) = 0;

  // Lets the slot move on to `lsn`, when it next suits this route.
  virtual void Confirm(Lsn lsn) = 0;

  // Ends the conversation in good order. Destroying the feed releases the slot.
  virtual void Close() = 0;
};

// What a feed has brought.
struct Traffic {
  std::size_t messages = 0;
  std::size_t bytes = 0;

  void Add(std::string_view message) {
    ++messages;
    bytes += message.size();
  }

  // The stream pays for each message. A peek pays for each byte, and for the log that it repeats.
  [[nodiscard]] bool SuitsStream(std::uint64_t repeated_bytes) const {
    constexpr std::uint64_t kLongRepeat = std::uint64_t{200} << 20;
    const std::size_t largest_for_peek = repeated_bytes > kLongRepeat ? 256 : 1024;
    return bytes > messages * largest_for_peek;
  }
};

// The value of pgoutput's publication_names.
[[nodiscard]] std::string PublicationNames();

// Throws kGap if the server has gone on without one of our publications.
void CheckNoPublicationSkipped(const Connection& connection);

// The error for a decoding command that failed.
[[nodiscard]] Error DecodingError(const Result& result);

}  // namespace trailgate::postgres
