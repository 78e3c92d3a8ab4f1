#include "trail/envelope.h"

#include <xxhash.h>

#include "trail/encoding.h"

namespace trailgate::trail {
namespace {

constexpr std::uint32_t kFormatVersion = 1;
constexpr std::size_t kBodySizeOffset = 12;
constexpr std::size_t kChecksumBytes = 8;
// Besides the body.
constexpr std::size_t kEnvelopeBytes = 24;
constexpr std::size_t kMaxBodyBytes = std::size_t{16} << 20;

std::uint64_t Checksum(std::string_view envelope) {
  return XXH3_64bits(envelope.data(), envelope.size() - kChecksumBytes);
}

}  // namespace

std::string MakeEnvelope(std::string_view magic, std::string_view body) {
  std::string envelope(kEnvelopeBytes + body.size(), '\0');
  ByteWriter out(envelope.data());
  out.Bytes(magic);
  out.Fixed(kFormatVersion);
  out.Fixed(static_cast<std::uint32_t>(body.size()));
  out.Bytes(body);
  out.Fixed(Checksum(envelope));
  return envelope;
}

std::string ReadEnvelope(const File& file) {
  std::string size_field(sizeof(std::uint32_t), '\0');
  if (file.ReadAt(kBodySizeOffset, size_field) < size_field.size()) {
    return {};
  }
  const auto body_bytes = ByteReader(size_field).Fixed<std::uint32_t>();
  if (body_bytes > kMaxBodyBytes) {
    return {};
  }
  std::string envelope(kEnvelopeBytes + body_bytes, '\0');
  envelope.resize(file.ReadAt(0, envelope));
  return envelope;
}

std::optional<std::string_view> BodyOf(std::string_view envelope, std::string_view magic) {
  if (envelope.size() < kEnvelopeBytes || !envelope.starts_with(magic)) {
    return std::nullopt;
  }
  ByteReader in(envelope.substr(magic.size()));
  const auto version = in.Fixed<std::uint32_t>();
  const auto body_bytes = in.Fixed<std::uint32_t>();
  if (body_bytes > kMaxBodyBytes || envelope.size() != kEnvelopeBytes + body_bytes) {
    return std::nullopt;
  }
  const std::string_view body = in.Bytes(body_bytes);
  if (in.Fixed<std::uint64_t>() != Checksum(envelope)) {
    return std::nullopt;
  }
  if (version != kFormatVersion) {
    throw UnknownFeature("format version", version);
  }
  return body;
}

}  // namespace trailgate::trail
