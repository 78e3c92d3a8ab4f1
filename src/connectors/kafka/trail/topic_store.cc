#include <fmt/core.h>

#include <utility>

#include "base/random_id.h"
#include "base/stop.h"
#include "connectors/kafka/trail/kafka_trail.h"
#include "connectors/kafka/trail/search.h"
#include "connectors/kafka/trail/sender.h"
#include "home/monitor.h"
#include "trail/block.h"
#include "trail/recovery_guard.h"

namespace trailgate::kafka {
namespace {

class TopicStore final : public TrailStore {
 public:
  TopicStore(Url url, std::string writer_id)
      : url_(std::move(url)), writer_id_(std::move(writer_id)) {}

  std::optional<StoredEnd> Recover() override {
    std::optional<StoredEnd> end;
    guard_.Recover([&] { end = Claim(); });
    return end;
  }

  void StartFile(std::string_view header) override {
    guard_.Run([&] {
      Send({.kind = TrailMessage::Kind::kHeader, .bytes = header});
      const std::optional<std::int64_t> offset = Confirm();
      const TrailFileHeader facts = DecodeFileHeader(header);
      if (offset) {
        anchor_ = Anchor{facts.trail_id, facts.sequence, *offset};
      }
    });
  }

  // It is given whole blocks.
  void Append(std::string_view bytes) override {
    guard_.Run([&] {
      const std::uint32_t flags = trail::FlagsOf(bytes);
      while (!bytes.empty()) {
        const std::string_view piece = bytes.substr(0, sender_->PieceBytes());
        bytes.remove_prefix(piece.size());
        Send({.kind = bytes.empty() ? TrailMessage::Kind::kLastPiece : TrailMessage::Kind::kPiece,
              .block_flags = flags,
              .bytes = piece});
      }
    });
  }

  void Sync() override {
    guard_.Run([&] { Confirm(); });
  }

 private:
  // All that stands before the claim is final, so the end is read only after it has landed.
  std::optional<StoredEnd> Claim() {
    if (!sender_ || sender_->HasFailed()) {
      sender_.reset();
      sender_ = std::make_unique<Sender>(url_);
    }
    Partition partition(url_);
    Replay replay = ReplayToEnd(partition);
    RequireRightToClaim(partition, replay);
    sender_->Send(EncodeMessage({.kind = TrailMessage::Kind::kClaim, .sender = sender_id_}));
    const std::int64_t offset = sender_->Flush().offset;
    ReplayUpTo(partition, offset + 1, replay);
    if (offset < 0 || replay.Epoch() != offset || replay.Sender() != sender_id_) {
      throw ClaimInDoubt();
    }
    epoch_ = offset;
    count_ = 0;
    const Replay::CurrentFile* const file = replay.File();
    const std::optional<TrailExtent> extent = replay.Extent();
    if (file == nullptr || !extent) {
      return std::nullopt;
    }
    anchor_ = file->anchor;
    // This has it start a new file, since the old one's header may be close to its retention.
    return StoredEnd{.header = file->header_bytes,
                     .file_bytes = file->boundary,
                     .describes_tables = true,
                     .source_position = extent->source_position};
  }

  void RequireRightToClaim(Partition& partition, const Replay& replay) const {
    if (epoch_ >= 0) {
      RequireNoSuccessor(replay);
    } else if (replay.Epoch() < 0 && partition.Next() > 0) {
      throw Error(ErrorCode::kInUse,
                  fmt::format("{} holds messages that are not a trail's", DescribeTopic(url_)),
                  "give the trail a topic of its own");
    } else if (replay.File() != nullptr && replay.File()->header.writer_id != writer_id_) {
      RequireSilence(partition);
    }
  }

  // An Extract that has been replaced must not take the trail back by reconnecting.
  void RequireNoSuccessor(const Replay& replay) const {
    const Replay::CurrentFile* const file = replay.File();
    const bool is_same_trail =
        !anchor_ || (file != nullptr && file->anchor.trail_id == anchor_->trail_id);
    if (replay.Epoch() < epoch_ || !is_same_trail) {
      throw TopicGap(url_, "was made anew while this Extract was writing to it");
    }
    if (replay.Sender() != sender_id_) {
      throw Error(ErrorCode::kFenced,
                  fmt::format("another Extract has taken over {}", DescribeTopic(url_)),
                  "leave this one stopped; it has acknowledged nothing that the trail lacks");
    }
  }

  // A running Extract writes heartbeats.
  void RequireSilence(Partition& partition) const {
    const std::int64_t end = partition.Offsets().high;
    Sleep(3 * kHeartbeatInterval);
    if (partition.Offsets().high != end) {
      throw Error(ErrorCode::kInUse,
                  fmt::format("{} is being written by another Extract", DescribeTopic(url_)),
                  "stop that Extract, or give each a topic of its own");
    }
  }

  void Send(TrailMessage message) {
    message.sender = sender_id_;
    message.epoch = epoch_;
    message.number = ++count_;
    message.anchor = anchor_;
    sender_->Send(EncodeMessage(message));
  }

  // Returns once readers are sure to accept all that was sent. A rival's claim would have broken
  // the row of offsets, so only then is there a need to read back, which also sets `anchor_`.
  // Otherwise it returns the offset of the last message.
  std::optional<std::int64_t> Confirm() {
    const Sender::Landing landing = sender_->Flush();
    if (landing.is_unbroken) {
      return landing.offset;
    }
    Partition partition(url_);
    const Replay replay = ReplayToEnd(partition);
    RequireNoSuccessor(replay);
    if (replay.Epoch() != epoch_) {
      throw ClaimInDoubt();
    }
    if (replay.Count() != count_ || replay.File() == nullptr) {
      throw TopicGap(url_, "has lost messages that its brokers had confirmed");
    }
    anchor_ = replay.File()->anchor;
    return std::nullopt;
  }

  // A retry has stored it twice, or has not said where.
  [[nodiscard]] Error ClaimInDoubt() const {
    return {ErrorCode::kUnavailable,
            fmt::format("it is not sure that this Extract holds {}", DescribeTopic(url_)),
            "see the brokers' logs"};
  }

  Url url_;
  std::string writer_id_;
  std::string sender_id_ = RandomId();
  trail::RecoveryGuard guard_;
  std::unique_ptr<Sender> sender_;
  std::int64_t epoch_ = -1;
  std::uint64_t count_ = 0;
  std::optional<Anchor> anchor_;
};

}  // namespace

std::unique_ptr<TrailStore> OpenTopicStore(Url url, std::string writer_id) {
  return std::make_unique<TopicStore>(std::move(url), std::move(writer_id));
}

}  // namespace trailgate::kafka
