#include "trail/file_header.h"

#include "trail/encoding.h"
#include "trail/envelope.h"

namespace trailgate {
namespace {

constexpr std::string_view kFileMagic = "TGTRAIL\n";
constexpr std::uint64_t kEncryptionTag = 1;
constexpr std::uint64_t kLastSequence = 999'999'999;

}  // namespace

std::string EncodeFileHeader(const TrailFileHeader& header) {
  const std::string body = trail::Encode([&](auto& out) {
    trail::PutString(out, header.trail_id);
    out.Varint(header.sequence);
    trail::PutString(out, header.writer_id);
    out.Varint(header.previous_file_bytes);
    out.Varint(header.source_position.csn);
    trail::PutString(out, header.source_position.token);
    if (header.encryption) {
      const TrailFileHeader::Encryption& encryption = *header.encryption;
      trail::PutTaggedField(out, kEncryptionTag, [&](auto& field) {
        trail::PutString(field, encryption.key_name);
        trail::PutString(field, encryption.salt);
        trail::PutString(field, encryption.key_check);
      });
    }
  });
  return trail::MakeEnvelope(kFileMagic, body);
}

TrailFileHeader DecodeFileHeader(std::string_view bytes) {
  const std::optional<std::string_view> body = trail::BodyOf(bytes, kFileMagic);
  if (!body) {
    throw Error(ErrorCode::kDamaged, "it does not start with a whole Trailgate header");
  }
  trail::ByteReader in(*body);
  TrailFileHeader header;
  header.trail_id = in.String();
  const std::uint64_t sequence = in.Varint();
  if (header.trail_id.empty() || sequence > kLastSequence) {
    trail::ThrowMalformed();
  }
  header.sequence = static_cast<std::uint32_t>(sequence);
  header.writer_id = in.String();
  header.previous_file_bytes = in.Varint();
  header.source_position.csn = in.Varint();
  header.source_position.token = in.String();
  in.ReadTaggedFields([&](std::uint64_t tag, trail::ByteReader field) {
    if (tag == kEncryptionTag) {
      header.encryption = {.key_name = std::string(field.String()),
                           .salt = std::string(field.String()),
                           .key_check = std::string(field.String())};
    }
    return tag == kEncryptionTag;
  });
  return header;
}

}  // namespace trailgate
