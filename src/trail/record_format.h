#pragma once

#include <cstdint>
#include <string_view>

#include "trail/encoding.h"

namespace trailgate::trail {

enum class RecordType : std::uint8_t {
  kBegin = 1,
  kRow = 2,
  kTruncate = 3,
  kCommit = 4,
  kHeartbeat = 5,
  kSchema = 6,
  kDdl = 7,
};

[[nodiscard]] constexpr bool IsBoundary(RecordType type) {
  return type == RecordType::kCommit || type == RecordType::kHeartbeat;
}

// A value starts with one of these, or with kFirstTextMark plus the length of its text.
inline constexpr std::uint64_t kAbsentMark = 0;
inline constexpr std::uint64_t kNullMark = 1;
inline constexpr std::uint64_t kFirstTextMark = 2;

// Tags of a row's fields. A truncate has tokens, users and journeys too.
inline constexpr std::uint64_t kIfMissingTag = 1;
inline constexpr std::uint64_t kTokensTag = 2;
inline constexpr std::uint64_t kUserTag = 4;
inline constexpr std::uint64_t kViaTag = 10;
// Odd, since a reader that does not know it would empty the targets.
inline constexpr std::uint64_t kEmptiesNothingTag = 11;

// A record whose body has not been decoded.
struct Frame {
  RecordType type;
  std::string_view body;
};

[[nodiscard]] inline Frame ReadFrame(ByteReader& payload) {
  const auto type = static_cast<RecordType>(payload.Fixed<std::uint8_t>());
  return {type, payload.String()};
}

}  // namespace trailgate::trail
