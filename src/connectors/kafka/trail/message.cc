#include "connectors/kafka/trail/message.h"

#include "trail/encoding.h"
#include "trail/envelope.h"

namespace trailgate::kafka {
namespace {

constexpr std::string_view kMessageMagic = "TGKAFKA\n";

}  // namespace

std::string EncodeMessage(const TrailMessage& message) {
  const Anchor anchor = message.anchor.value_or(Anchor());
  const std::string body = trail::Encode([&](auto& out) {
    out.Varint(static_cast<std::uint64_t>(message.kind));
    trail::PutString(out, message.sender);
    out.Varint(static_cast<std::uint64_t>(message.epoch));
    out.Varint(message.number);
    trail::PutString(out, anchor.trail_id);
    out.Varint(anchor.sequence);
    out.Varint(static_cast<std::uint64_t>(anchor.offset));
    out.Varint(message.block_flags);
    trail::PutString(out, message.bytes);
  });
  return trail::MakeEnvelope(kMessageMagic, body);
}

std::optional<TrailMessage> DecodeMessage(std::string_view bytes) {
  using Kind = TrailMessage::Kind;
  if (!bytes.starts_with(kMessageMagic)) {
    return std::nullopt;
  }
  const std::optional<std::string_view> body = trail::BodyOf(bytes, kMessageMagic);
  if (!body) {
    throw Error(ErrorCode::kDamaged, "the message fails its checksum",
                "give the trail a new topic, add its groups again and reload the target");
  }
  trail::ByteReader in(*body);
  TrailMessage message{
      .kind = trail::ReadChoice(in, "kind of message", Kind::kClaim, Kind::kLastPiece),
      .sender = in.String(),
      .epoch = static_cast<std::int64_t>(in.Varint()),
      .number = in.Varint()};
  const Anchor anchor{.trail_id = std::string(in.String()),
                      .sequence = static_cast<std::uint32_t>(in.Varint()),
                      .offset = static_cast<std::int64_t>(in.Varint())};
  if (!anchor.trail_id.empty()) {
    message.anchor = anchor;
  }
  message.block_flags = static_cast<std::uint32_t>(in.Varint());
  message.bytes = in.String();
  in.SkipTaggedFields();
  return message;
}

}  // namespace trailgate::kafka
