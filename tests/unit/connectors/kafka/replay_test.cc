#include "connectors/kafka/trail/replay.h"

#include <gmock/gmock.h>

#include <random>
#include <string>
#include <utility>
#include <vector>

#include "support/fails_with.h"
#include "trail/block.h"

namespace trailgate::kafka {
namespace {

using MessageKind = TrailMessage::Kind;

// A topic, and what a reader that started at its first message has made of it.
class ReplayTest : public testing::Test {
 protected:
  struct Writer {
    std::string id;
    std::int64_t epoch = 0;
    std::uint64_t count = 0;
    std::optional<Anchor> anchor;
  };

  // Returns whether it counts.
  bool Land(const std::string& encoded) {
    return replay_.Take(DecodeMessage(encoded).value_or(TrailMessage()), end_++);
  }

  Writer Claim(const std::string& id) {
    Land(EncodeMessage({.kind = MessageKind::kClaim, .sender = id}));
    return {.id = id, .epoch = end_ - 1};
  }

  static std::string Next(Writer& writer, MessageKind kind, std::string_view bytes,
                          std::uint32_t flags = 0) {
    return EncodeMessage({.kind = kind,
                          .sender = writer.id,
                          .epoch = writer.epoch,
                          .number = ++writer.count,
                          .anchor = writer.anchor,
                          .block_flags = flags,
                          .bytes = bytes});
  }

  static std::string Commit(Writer& writer, std::size_t bytes) {
    return Next(writer, MessageKind::kLastPiece, std::string(bytes, 'c'), trail::kEndsAtBoundary);
  }

  void StartFile(Writer& writer, std::uint32_t sequence) {
    const std::string header = EncodeFileHeader(
        {.trail_id = "trail",
         .sequence = sequence,
         .previous_file_bytes = replay_.File() != nullptr ? replay_.File()->boundary : 0});
    Land(Next(writer, MessageKind::kHeader, header));
    writer.anchor = Anchor{"trail", sequence, end_ - 1};
  }

  [[nodiscard]] std::uint64_t CommittedBytes() const {
    return replay_.File()->boundary - replay_.File()->header_bytes.size();
  }

  Replay replay_{Url(), std::nullopt};
  std::int64_t end_ = 0;
};

TEST_F(ReplayTest, ShowsATransactionOnlyWithTheLastPieceOfItsCommit) {
  Writer writer = Claim("one");
  StartFile(writer, 0);

  Land(Next(writer, MessageKind::kLastPiece, "rows"));
  Land(Next(writer, MessageKind::kPiece, "com", trail::kEndsAtBoundary));
  EXPECT_EQ(CommittedBytes(), 0);

  Land(Next(writer, MessageKind::kLastPiece, "mit", trail::kEndsAtBoundary));
  EXPECT_EQ(CommittedBytes(), 10);
}

TEST_F(ReplayTest, AClaimCutsOffTheOpenTransactionAndAllThatItsWriterSendsLater) {
  Writer stale = Claim("one");
  StartFile(stale, 0);
  Land(Commit(stale, 5));
  Land(Next(stale, MessageKind::kLastPiece, "rows"));

  Writer fresh = Claim("two");
  EXPECT_FALSE(Land(Commit(stale, 7)));
  EXPECT_EQ(CommittedBytes(), 5);
  EXPECT_EQ(replay_.File()->size, replay_.File()->boundary);

  StartFile(fresh, 1);
  EXPECT_FALSE(Land(Commit(stale, 7)));
  EXPECT_TRUE(Land(Commit(fresh, 3)));
  EXPECT_EQ(CommittedBytes(), 3);
}

TEST_F(ReplayTest, CountsEachMessageOnceHoweverOftenItIsRepeated) {
  std::mt19937 random(1);
  Writer writer = Claim("one");
  StartFile(writer, 0);
  std::vector<std::string> sent;
  sent.reserve(200);

  for (int count = 0; count < 200; ++count) {
    sent.push_back(Commit(writer, 1));
    EXPECT_TRUE(Land(sent.back()));
    EXPECT_FALSE(Land(sent[random() % sent.size()]));
  }

  EXPECT_EQ(CommittedBytes(), 200);
}

TEST_F(ReplayTest, NeverPassesOverAMissingMessage) {
  Writer writer = Claim("one");
  StartFile(writer, 0);
  Commit(writer, 1);

  EXPECT_FALSE(Land(Commit(writer, 1)));
  StartFile(writer, 1);

  EXPECT_THAT([&] { Land(Commit(writer, 1)); }, FailsWith(ErrorCode::kGap, "some were lost"));
}

TEST_F(ReplayTest, AChangedByteIsDamageAndAnotherProgramsMessageIsNot) {
  Writer writer = Claim("one");
  std::string message = Commit(writer, 100);
  message[message.size() / 2] = 'x';

  EXPECT_THAT([&] { return DecodeMessage(message); }, FailsWith(ErrorCode::kDamaged));
  EXPECT_FALSE(DecodeMessage("{\"order\": 1}").has_value());
}

}  // namespace
}  // namespace trailgate::kafka
