#include "connectors/kafka/trail/replay.h"

#include <fmt/core.h>

#include <utility>

#include "connectors/kafka/trail/partition.h"
#include "trail/block.h"

namespace trailgate::kafka {

Replay::Replay(Url url, std::optional<Anchor> anchor)
    : url_(std::move(url)), start_(std::move(anchor)) {}

bool Replay::Take(const TrailMessage& message, std::int64_t offset) {
  using Kind = TrailMessage::Kind;
  if (start_ && !file_) {
    if (message.kind != Kind::kHeader) {
      throw Break(offset);
    }
    epoch_ = message.epoch;
    sender_ = message.sender;
    count_ = message.number;
    TakeHeader(message.bytes, offset);
    return true;
  }
  if (message.kind == Kind::kClaim) {
    TakeClaim(message, offset);
    return false;
  }
  // Its writer saw a header count that has not counted here.
  if (message.anchor && !Knows(*message.anchor)) {
    throw Break(offset);
  }
  // A stale writer's, a repeat, or what followed a failed send. None was acknowledged as new.
  if (message.epoch != epoch_ || message.sender != sender_ || message.number != count_ + 1) {
    return false;
  }
  ++count_;
  if (message.kind == Kind::kHeader) {
    TakeHeader(message.bytes, offset);
  } else if (file_) {
    TakePiece(message, *file_);
  } else {
    throw Break(offset);
  }
  return true;
}

std::optional<TrailExtent> Replay::Extent() const {
  if (!file_) {
    return std::nullopt;
  }
  const TrailFileHeader& header = file_->header;
  std::optional<SourcePosition> reached;
  if (file_->last_block.size() > trail::kBlockHeaderBytes) {
    const std::string_view block = file_->last_block;
    reached = trail::PositionAtEndOf({.flags = file_->last_flags},
                                     block.substr(trail::kBlockHeaderBytes));
  }
  return TrailExtent{.trail_id = header.trail_id,
                     .writer_id = header.writer_id,
                     .end = {header.sequence, file_->boundary},
                     .source_position = reached.value_or(header.source_position)};
}

// It cuts off an unfinished transaction.
void Replay::TakeClaim(const TrailMessage& claim, std::int64_t offset) {
  epoch_ = offset;
  sender_ = claim.sender;
  count_ = 0;
  closing_block_.clear();
  if (file_) {
    file_->size = file_->boundary;
  }
}

void Replay::TakeHeader(std::string_view bytes, std::int64_t offset) {
  const TrailFileHeader header = DecodeFileHeader(bytes);
  const Anchor expected = file_ ? Anchor{file_->header.trail_id, file_->header.sequence + 1}
                                : start_.value_or(Anchor{header.trail_id, 0});
  if (header.trail_id != expected.trail_id || header.sequence != expected.sequence ||
      (file_ && header.previous_file_bytes != file_->boundary)) {
    throw Break(offset);
  }
  file_ = CurrentFile{.anchor = {header.trail_id, header.sequence, offset},
                      .header_bytes = std::string(bytes),
                      .header = header,
                      .size = bytes.size(),
                      .boundary = bytes.size()};
}

void Replay::TakePiece(const TrailMessage& piece, CurrentFile& file) {
  file.size += piece.bytes.size();
  if ((piece.block_flags & trail::kEndsAtBoundary) == 0) {
    return;
  }
  closing_block_ += piece.bytes;
  if (piece.kind == TrailMessage::Kind::kLastPiece) {
    file.boundary = file.size;
    file.last_flags = piece.block_flags;
    file.last_block.swap(closing_block_);
    closing_block_.clear();
  }
}

bool Replay::Knows(const Anchor& anchor) const {
  return file_ && anchor.trail_id == file_->anchor.trail_id &&
         anchor.offset <= file_->anchor.offset;
}

Error Replay::Break(std::int64_t offset) const {
  return TopicGap(url_, fmt::format("has a message at offset {} that does not follow those before "
                                    "it: some were lost, or the topic was made anew",
                                    offset));
}

}  // namespace trailgate::kafka
