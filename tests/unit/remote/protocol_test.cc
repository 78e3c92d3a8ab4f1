#include <zstd.h>

#include <list>

#include "base/text.h"
#include "remote/client.h"
#include "remote/compression.h"
#include "remote/messages.h"
#include "remote/pairing.h"
#include "remote/remote_fixture.h"

namespace trailgate::remote {
namespace {

using testing::HasSubstr;

// Speaks frame by frame, and never pings.
struct RawSender {
  explicit RawSender(const RemoteHost& host, const std::string& instance = "raw",
                     std::chrono::seconds timeout = std::chrono::seconds(60))
      : client(host) {
    std::ignore = client.Send({"GET", std::string(kTrailTarget), std::string(kTrailProtocol)});
    frames.Send(FrameType::kOpen, EncodeOpen({kPrefix, "PUMP", instance, timeout}));
  }

  Frame Reply() {
    Frame frame = frames.Read();
    while (frame.type == FrameType::kAlive) {
      frame = frames.Read();
    }
    return frame;
  }

  std::string Failure() {
    Frame frame = Reply();
    while (frame.type != FrameType::kFailed) {
      frame = Reply();
    }
    return DecodeFailure(frame.body).Cause();
  }

  Client client;
  FrameStream frames{client.Stream()};
};

class ProtocolTest : public RemoteFixture {
 protected:
  std::string FailureAfter(const std::vector<Frame>& frames) {
    RawSender sender(host);
    for (const Frame& frame : frames) {
      sender.frames.Send(frame.type, frame.body);
    }
    return sender.Failure();
  }
};

TEST_F(ProtocolTest, FramesThatAreWrongOrOutOfPlaceAreRefusedAndHarmNothing) {
  Connect();
  WriteSynced({101});
  writer.reset();

  EXPECT_THAT(FailureAfter({{FrameType::kSynced}}), HasSubstr("out of place"));
  EXPECT_THAT(FailureAfter({{FrameType::kOpen}}), HasSubstr("out of place"));
  EXPECT_THAT(FailureAfter({{FrameType::kPiece}}), HasSubstr("malformed"));
  EXPECT_THAT(FailureAfter({{FrameType::kPiece, std::string(100, 'x')}}), HasSubstr("malformed"));
  EXPECT_THAT(FailureAfter({{FrameType::kStartFile, "no header"}}), HasSubstr("malformed"));

  EXPECT_EQ(Connect(), 101);
}

TEST_F(ProtocolTest, AnOversizedFrameIsRefusedByItsHead) {
  RawSender sender(host);
  sender.client.Stream().Write("\x04\xff\xff\xff\xff");
  sender.client.Stream().Flush();

  EXPECT_THAT(sender.Failure(), HasSubstr("the limit is 262144"));
}

TEST_F(ProtocolTest, APieceCannotDecompressToMoreThanAPiece) {
  const std::string plain(kMostFrameBytes + 1, 'x');
  std::string packed(1000, '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), 1));

  EXPECT_THAT(FailureAfter({{FrameType::kCompressedPiece, packed}}),
              HasSubstr("cannot be decompressed"));
}

TEST_F(ProtocolTest, EvenATrustedHomeCannotOpenConnectionsWithoutEnd) {
  std::list<Client> clients;
  const auto flood = [&] {
    while (clients.size() < 1000) {
      std::ignore = clients.emplace_back(host).Send(
          {"GET", std::string(kTrailTarget), std::string(kTrailProtocol)});
    }
  };

  EXPECT_THAT(flood, FailsWith(ErrorCode::kUnavailable, "lost the connection"));
  EXPECT_GE(clients.size(), 300);
}

TEST_F(ProtocolTest, ACopyOfTheHomeIsFencedOffWhileTheOriginalRuns) {
  Connect();

  EXPECT_THAT(RawSender(host, "copy").Failure(), HasSubstr("which is running"));

  WriteSynced({101});
  EXPECT_THAT(ReadFrom(), Gave({101}));
}

TEST_F(ProtocolTest, AHomeThatHasMovedTakesOverFromItsQuietPredecessor) {
  RawSender before_the_move(host);
  ASSERT_EQ(before_the_move.Reply().type, FrameType::kOpened);

  EXPECT_NO_THROW(Connect());
  EXPECT_THAT([&] { before_the_move.Reply(); }, FailsWith(ErrorCode::kUnavailable, "lost"));
}

TEST_F(ProtocolTest, ASilentSenderIsDropped) {
  RawSender sender(host, "raw", std::chrono::seconds(1));
  ASSERT_EQ(sender.Reply().type, FrameType::kOpened);

  EXPECT_THAT([&] { sender.Reply(); }, FailsWith(ErrorCode::kUnavailable, "lost"));
  EXPECT_THAT(listener->Senders(), testing::IsEmpty());
}

TEST_F(ProtocolTest, APasswordPairsOnceInAnyLetterCase) {
  const std::string password = Invite("GUEST");
  const auto refused = FailsWith(ErrorCode::kLoginRefused, "does not know that password");

  EXPECT_THAT([&] { PairWith("HOST", host, "0" + password); }, refused);
  EXPECT_EQ(PairWith("HOST", host, UpperCase(password)).fingerprint.size(), 64);
  EXPECT_THAT([&] { PairWith("AGAIN", host, password); }, refused);
  EXPECT_THAT([&] { std::ignore = Invite("HOST"); }, FailsWith(ErrorCode::kInUse));
}

TEST_F(ProtocolTest, APasswordExpires) {
  const std::string password = Invite("GUEST");
  Peer invited = ListPeers().at(0);
  invited.since -= kInvitationLife;
  SavePeer(invited);

  EXPECT_THAT([&] { PairWith("HOST", host, password); }, FailsWith(ErrorCode::kLoginRefused));
}

}  // namespace
}  // namespace trailgate::remote
