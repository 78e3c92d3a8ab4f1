#include "process/pump_token.h"

#include <endian.h>

#include <cstdint>
#include <cstring>

#include "base/error.h"

namespace trailgate {
namespace {

constexpr std::size_t kOffsetAt = sizeof(std::uint32_t);
constexpr std::size_t kTrailIdAt = kOffsetAt + sizeof(std::uint64_t);

}  // namespace

std::string EncodePumpToken(const PumpToken& token) {
  const std::uint32_t sequence = htobe32(token.position.sequence);
  const std::uint64_t offset = htobe64(token.position.offset);
  std::string text(kTrailIdAt + token.trail_id.size(), '\0');
  std::memcpy(text.data(), &sequence, sizeof(sequence));
  std::memcpy(text.data() + kOffsetAt, &offset, sizeof(offset));
  token.trail_id.copy(text.data() + kTrailIdAt, token.trail_id.size());
  return text;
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
  return {{be32toh(sequence), be64toh(offset)}, text.substr(kTrailIdAt)};
}

}  // namespace trailgate
