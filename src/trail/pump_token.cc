#include "trail/pump_token.h"

#include <absl/strings/ascii.h>
#include <endian.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "base/error.h"

namespace trailgate {
namespace {

constexpr std::size_t kOffsetAt = sizeof(std::uint32_t);
constexpr std::size_t kTrailIdAt = kOffsetAt + sizeof(std::uint64_t);
constexpr std::size_t kTrailIdDigits = 16;
constexpr std::size_t kOriginAt = kTrailIdAt + kTrailIdDigits;

}  // namespace

std::string EncodePumpToken(const PumpToken& token) {
  const std::uint32_t sequence = htobe32(token.position.sequence);
  const std::uint64_t offset = htobe64(token.position.offset);
  std::string text(kTrailIdAt + token.trail_id.size() + token.origin.size(), '\0');
  std::memcpy(text.data(), &sequence, sizeof(sequence));
  std::memcpy(text.data() + kOffsetAt, &offset, sizeof(offset));
  token.trail_id.copy(text.data() + kTrailIdAt, token.trail_id.size());
  token.origin.copy(text.data() + kTrailIdAt + token.trail_id.size(), token.origin.size());
  return text;
}

std::string_view SortKeyOfPumpToken(std::string_view text) {
  return text.substr(0, kOriginAt);
}

std::string_view OriginOfToken(std::string_view text) {
  const bool has_trail_id =
      text.size() >= kOriginAt &&
      std::ranges::all_of(text.substr(kTrailIdAt, kTrailIdDigits), absl::ascii_isxdigit);
  const bool is_pumps = text.starts_with('\0') && (has_trail_id || text.size() == kTrailIdAt);
  return is_pumps ? DecodePumpToken(text).origin : text;
}

PumpToken DecodePumpToken(std::string_view text) {
  if (text.size() < kTrailIdAt) {
    throw Error(ErrorCode::kDamaged, "a trail of this pump does not say where the pump had got to",
                "add the pump again, with a new trail");
  }
  std::uint32_t sequence = 0;
  std::uint64_t offset = 0;
  std::memcpy(&sequence, text.data(), sizeof(sequence));
  std::memcpy(&offset, text.data() + kOffsetAt, sizeof(offset));
  return {{be32toh(sequence), be64toh(offset)},
          text.substr(kTrailIdAt, kTrailIdDigits),
          text.substr(std::min(kOriginAt, text.size()))};
}

}  // namespace trailgate
