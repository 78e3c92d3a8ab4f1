#include <sys/resource.h>

#include <csignal>

#include "trail/trail_fixture.h"

namespace trailgate {
namespace {

using testing::ElementsAre;
using TrailWriterTest = TrailFixture;

TEST_F(TrailWriterTest, ShowsOnlySyncedWholeTransactions) {
  Restart();
  BeginWithRow(1);
  Commit(1);
  BeginWithRow(2, 1 << 20);
  EXPECT_THAT(ReadFrom(), Gave({}));

  writer->Sync();
  EXPECT_THAT(ReadFrom(), Gave({1}));
  EXPECT_EQ(ReadFrom().rows, 1);
}

TEST_F(TrailWriterTest, RollsOverOnlyBetweenTransactions) {
  Restart(1000);
  WriteSynced({1});
  BeginWithRow(2, 1 << 20);
  Commit(2);
  WriteSynced({3});
  const auto in_file = [](std::uint32_t sequence) {
    return testing::Field(&TrailPosition::sequence, sequence);
  };
  EXPECT_THAT(ReadFrom().ends, ElementsAre(in_file(0), in_file(0), in_file(1)));
}

TEST_F(TrailWriterTest, RollsOverOnRequestOnceTheTransactionHasEnded) {
  Restart();
  BeginWithRow(1);
  writer->RollOver();
  Commit(1);
  EXPECT_EQ(writer->Position(), (TrailPosition{1, 0}));
  WriteSynced({2, 3});
  EXPECT_THAT(ReadFrom({1, 0}), Gave({2, 3}));
  EXPECT_FALSE(PathExists(kFile2));
}

TEST_F(TrailWriterTest, ContinuesAFileThatHoldsOnlyHeartbeats) {
  for (const Csn csn : {1, 2, 3}) {
    Restart();
    writer->Append(HeartbeatRecord{csn, "idle"});
    BeginWithRow(4, 1 << 20);
  }
  EXPECT_EQ(Restart().source_position.csn, 3);
  WriteSynced({4});
  EXPECT_THAT(ReadFrom(), Gave({4}));
  EXPECT_FALSE(PathExists(kFile1));
}

TEST_F(TrailWriterTest, RefusesASecondWriter) {
  Restart();
  EXPECT_THAT([] { return OpenFileTrailWriter({.prefix = "./dirdat/aa"}); },
              FailsWith(ErrorCode::kInUse, "dirdat/aa"));
}

TEST_F(TrailWriterTest, RecoverAbandonsTheOpenTransaction) {
  Restart();
  WriteSynced({1});
  writer->Append(HeartbeatRecord{2, "idle"});
  BeginWithRow(3, 1 << 20);
  EXPECT_EQ(writer->Recover().value_or(TrailEnd()).source_position, (SourcePosition{2, "idle"}));
  WriteSynced({3});
  EXPECT_THAT(ReadFrom(), Gave({1, 3}));
  EXPECT_EQ(ReadFrom().rows, 2);
}

TEST_F(TrailWriterTest, RecoversFromATornTailOfEveryLength) {
  Restart();
  WriteSynced({1});
  const std::string head = Contents(kHead);
  const std::size_t published = Contents(kFile0).size();
  WriteSynced({2});
  const std::string whole = Contents(kFile0);

  for (std::size_t length = published; length <= whole.size(); ++length) {
    for (const std::size_t zeros : {0, 100}) {
      Overwrite(kHead, head);
      Overwrite(kFile0, whole.substr(0, length) + std::string(zeros, '\0'));
      ASSERT_THAT(ReadFrom(), Gave({1}));
      const bool intact = length == whole.size();
      ASSERT_EQ(Restart().source_position.token, intact ? "after 2" : "after 1");
      ASSERT_EQ(Contents(kFile0), whole.substr(0, intact ? length : published));
      ASSERT_EQ(ReadFrom().commits.size(), intact ? 2 : 1);
    }
  }
}

TEST_F(TrailWriterTest, ACrashLoopLeavesNoPileOfFiles) {
  Restart();
  WriteSynced({1});
  for (int crash = 0; crash < 3; ++crash) {
    Restart();
    EXPECT_EQ(Restart().source_position.csn, 1);
    BeginWithRow(2, 1 << 20);
  }
  Restart();
  WriteSynced({2});
  EXPECT_FALSE(PathExists(kFile2));
  EXPECT_THAT(ReadFrom(), Gave({1, 2}));
}

TEST_F(TrailWriterTest, ANewWriterDoesNotInheritTheOldOnesPosition) {
  Restart();
  WriteSynced({1});
  EXPECT_EQ(Restart(UINT64_MAX, "other").writer_id, "ext");
  BeginWithRow(101);
  const TrailEnd end = Restart(UINT64_MAX, "other");
  EXPECT_EQ(end.writer_id, "other");
  EXPECT_EQ(end.source_position, (SourcePosition{100, "first"}));
  WriteSynced({101});
  EXPECT_THAT(ReadFrom(), Gave({1, 101}));
}

TEST_F(TrailWriterTest, PublishesNothingAfterAFailedWrite) {
  Restart();
  WriteSynced({1});
  rlimit usual = {};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit full = {Contents(kFile0).size() + 10, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &full);
  const bool failed = testing::Value([&] { WriteSynced({2}); }, FailsWith(ErrorCode::kIo, kFile0));
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  EXPECT_TRUE(failed);
  EXPECT_THAT([&] { writer->Sync(); }, FailsWith(ErrorCode::kIo, "recovered"));
  EXPECT_THAT(ReadFrom(), Gave({1}));
  EXPECT_EQ(writer->Recover().value_or(TrailEnd()).source_position.csn, 1);
}

TEST_F(TrailWriterTest, NoticesThatItsFileWasRemoved) {
  Restart();
  WriteSynced({1});
  std::filesystem::remove(kFile0);
  EXPECT_THAT([&] { WriteSynced({2}); }, FailsWith(ErrorCode::kGap, kFile0));
}

}  // namespace
}  // namespace trailgate
