#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "connectors/kafka/trail/message.h"
#include "connectors/kafka/url.h"
#include "trail/trail_files.h"

namespace trailgate::kafka {

// Decides which of a partition's messages count, and follows the files that they make. Readers
// and writers all go by this, and so agree on what the trail holds.
class Replay {
 public:
  struct CurrentFile {
    Anchor anchor;
    std::string header_bytes;
    TrailFileHeader header;
    // What has arrived, and how much of that is whole transactions.
    std::uint64_t size = 0;
    std::uint64_t boundary = 0;
    // Those of the block that ends at `boundary`, if one does.
    std::string last_block;
    std::uint32_t last_flags = 0;
  };

  // The first message is the header at `anchor`, or else the first that the topic ever had.
  Replay(Url url, std::optional<Anchor> anchor);

  // Returns whether the message starts File(), or adds its bytes at the end of that. Throws kGap.
  bool Take(const TrailMessage& message, std::int64_t offset);

  // Null before the first header.
  [[nodiscard]] const CurrentFile* File() const { return file_ ? &*file_ : nullptr; }
  [[nodiscard]] std::optional<TrailExtent> Extent() const;

  // Of the latest claim; -1 and empty before the first.
  [[nodiscard]] std::int64_t Epoch() const { return epoch_; }
  [[nodiscard]] const std::string& Sender() const { return sender_; }
  // How many messages of that epoch have counted.
  [[nodiscard]] std::uint64_t Count() const { return count_; }

 private:
  void TakeClaim(const TrailMessage& claim, std::int64_t offset);
  void TakeHeader(std::string_view bytes, std::int64_t offset);
  void TakePiece(const TrailMessage& piece, CurrentFile& file);
  [[nodiscard]] bool Knows(const Anchor& anchor) const;
  [[nodiscard]] Error Break(std::int64_t offset) const;

  Url url_;
  std::optional<Anchor> start_;
  std::int64_t epoch_ = -1;
  std::string sender_;
  std::uint64_t count_ = 0;
  std::optional<CurrentFile> file_;
  // The pieces so far of a block that ends at a boundary.
  std::string closing_block_;
};

}  // namespace trailgate::kafka
