#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace trailgate::kafka {

// Where in the partition a file's header is. A writer names a header only once it knows that
// readers accept it, so even a stale writer's anchor is a sound place to start reading.
struct Anchor {
  std::string trail_id;
  std::uint32_t sequence = 0;
  std::int64_t offset = 0;
};

struct TrailMessage {
  enum class Kind : std::uint8_t { kClaim = 1, kHeader, kPiece, kLastPiece };

  Kind kind = Kind::kClaim;
  // Tells the process that wrote it from any other.
  std::string_view sender;
  // The offset of the sender's claim, and a count from 1 of its messages since.
  std::int64_t epoch = 0;
  std::uint64_t number = 0;
  // For a piece, its own file; for a header, the file before.
  std::optional<Anchor> anchor;
  // For a piece: those of its block.
  std::uint32_t block_flags = 0;
  std::string_view bytes;
};

[[nodiscard]] std::string EncodeMessage(const TrailMessage& message);

// Empty for another program's message. The result points into `bytes`. Throws kDamaged and
// kNotSupported, without a place.
[[nodiscard]] std::optional<TrailMessage> DecodeMessage(std::string_view bytes);

}  // namespace trailgate::kafka
