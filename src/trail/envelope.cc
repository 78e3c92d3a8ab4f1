#include "trail/envelope.h"

#include <fmt/core.h>
#include <xxhash.h>

#include "trail/encoding.h"

namespace trailgate::trail {
namespace {

constexpr std::uint32_t kFormatVersion = 1;
constexpr std::size_t kChecksumBytes = 8;
constexpr std::size_t kMaxBodyBytes = std::size_t{16} << 20;

std::uint64_t Checksum(std::string_view envelope) {
  return XXH3_64bits(envelope.data(), envelope.size() - kChecksumBytes);
}

}  // namespace

std::string Seal(std::string_view magic, std::string_view body) {
  std::string envelope(kEnvelopeBytes + body.size(), '\0');
  ByteWriter out(envelope.data());
  out.Bytes(magic);
  out.Fixed(kFormatVersion);
  out.Fixed(static_cast<std::uint32_t>(body.size()));
  out.Bytes(body);
  out.Fixed(Checksum(envelope));
  return envelope;
}

std::optional<std::string> ReadSealed(const File& file, std::string_view magic) {
  std::string start(kEnvelopeBytes - kChecksumBytes, '\0');
  if (file.ReadAt(0, start) < start.size() || !start.starts_with(magic)) {
    return std::nullopt;
  }
  ByteReader fields(std::string_view(start).substr(magic.size()));
  const auto version = fields.Fixed<std::uint32_t>();
  const auto body_bytes = fields.Fixed<std::uint32_t>();
  if (body_bytes > kMaxBodyBytes) {
    return std::nullopt;
  }
  std::string envelope(kEnvelopeBytes + body_bytes, '\0');
  if (file.ReadAt(0, envelope) < envelope.size()) {
    return std::nullopt;
  }
  ByteReader in(std::string_view(envelope).substr(start.size()));
  const std::string_view body = in.Bytes(body_bytes);
  if (in.Fixed<std::uint64_t>() != Checksum(envelope)) {
    return std::nullopt;
  }
  if (version != kFormatVersion) {
    throw UnknownFeature(fmt::format("{}: format version", file.Path().native()), version);
  }
  return std::string(body);
}

}  // namespace trailgate::trail
