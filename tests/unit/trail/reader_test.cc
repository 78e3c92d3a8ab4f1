#include <future>
#include <numeric>

#include "trail/trail_fixture.h"

namespace trailgate {
namespace {

using TrailReaderTest = TrailFixture;

// A lost wake-up hangs this test, as no wait ends by itself.
TEST_F(TrailReaderTest, SeveralReadersFollowFromBeforeTheFolderExists) {
  std::vector<Csn> all(50);
  std::iota(all.begin(), all.end(), 1);
  const auto follow = [&] {
    const auto reader = OpenFileTrailReader(kPrefix);
    std::vector<Csn> seen;
    while (seen.size() < all.size()) {
      reader->WaitForMore(std::chrono::hours(1));
      const Reading reading = ReadOn(*reader);
      if (reading.failure) {
        ADD_FAILURE() << reading.message;
        break;
      }
      seen.insert(seen.end(), reading.commits.begin(), reading.commits.end());
    }
    return seen;
  };
  auto first = std::async(std::launch::async, follow);
  auto second = std::async(std::launch::async, follow);
  first.wait_for(Milliseconds(20));

  Restart(500);
  WriteSynced(all);

  EXPECT_EQ(first.get(), all);
  EXPECT_EQ(second.get(), all);
}

TEST_F(TrailReaderTest, ATrailHasAnIdOnceItHasAFile) {
  const auto reader = OpenFileTrailReader(kPrefix);
  Restart();
  EXPECT_EQ(reader->TrailId(), "");
  EXPECT_THAT(ReadOn(*reader), Gave({}));
  WriteSynced({1});
  const std::string id = reader->TrailId();
  EXPECT_EQ(id.size(), 16);
  Restart();
  WriteSynced({2});
  EXPECT_EQ(OpenFileTrailReader(kPrefix)->TrailId(), id);
}

TEST_F(TrailReaderTest, WaitsWhileTheHeadLagsBehindItsPosition) {
  Restart();
  WriteSynced({1});
  const std::string old_head = Contents(kHead);
  WriteSynced({2, 3});
  const auto reader = OpenFileTrailReader(kPrefix);
  reader->Seek(ReadFrom().ends.at(1));
  Overwrite(kHead, old_head);

  EXPECT_THAT(ReadOn(*reader), Gave({}));
  Restart();
  EXPECT_THAT(ReadOn(*reader), Gave({3}));
}

TEST_F(TrailReaderTest, RefusesAPositionWhereNoTransactionEnds) {
  EXPECT_THAT(ReadFrom({0, 99}), GaveThenFailed({}, ErrorCode::kGap, kFile0));
  Restart();
  WriteSynced({1, 2});
  const std::uint64_t end = ReadFrom().ends.at(1).offset;
  for (const std::uint64_t offset : {std::uint64_t{1}, end - 1, end + 1}) {
    EXPECT_THAT(ReadFrom({0, offset}), GaveThenFailed({}, ErrorCode::kGap, kFile0));
  }
  EXPECT_THAT(ReadFrom({1, end}), GaveThenFailed({}, ErrorCode::kGap, kFile1));
}

TEST_F(TrailReaderTest, ReadsACopyWithoutAHeadAsItGrows) {
  Restart();
  WriteSynced({1, 2});
  writer.reset();
  const std::string whole = Contents(kFile0);
  std::filesystem::remove(kHead);
  Overwrite(kFile0, whole.substr(0, whole.size() - 1));

  const auto reader = OpenFileTrailReader(kPrefix);
  EXPECT_THAT(ReadOn(*reader), Gave({1}));
  Overwrite(kFile0, whole);
  EXPECT_THAT(ReadOn(*reader), Gave({2}));
}

TEST_F(TrailReaderTest, NeedsNoFileBeforeItsPosition) {
  Restart(1);
  WriteSynced({1, 2, 3});
  const TrailPosition position = ReadFrom().ends.at(1);
  std::filesystem::remove(kFile0);
  EXPECT_THAT(ReadFrom(position), Gave({3}));
  EXPECT_THAT(ReadFrom(), GaveThenFailed({}, ErrorCode::kGap, kFile0));
}

TEST_F(TrailReaderTest, StopsIfItsCheckpointFollowsAnotherTransactionThanItDid) {
  Restart();
  writer->UseKey("");
  WriteSynced({101, 102});
  writer->RollOver();
  for (int count = 0; count < 20'000; ++count) {
    writer->Append(HeartbeatRecord{.csn = 105, .resume_token = "long enough to fill some blocks"});
  }
  const TrailPosition after_heartbeats = writer->Position();
  WriteSynced({106});
  const TrailPosition after_first = ReadFrom().ends.at(0);
  const auto read_after = [](const Precedent& precedent) {
    const auto reader = OpenFileTrailReader(kPrefix, TestKey);
    reader->Seek(precedent.position);
    reader->Expect(precedent);
    return ReadOn(*reader);
  };
  const auto stopped = GaveThenFailed({}, ErrorCode::kGap, "restored and written again");

  EXPECT_THAT(read_after({after_first, 101}), Gave({102, 106}));
  EXPECT_THAT(read_after({after_first, 102}), stopped);
  EXPECT_THAT(read_after({after_heartbeats, 102}), Gave({106}));
  EXPECT_THAT(read_after({after_heartbeats, 101}), stopped);
  EXPECT_THAT(read_after({after_heartbeats, 105, true}), Gave({106}));
  EXPECT_THAT(read_after({after_heartbeats, 102, true}), stopped);
  std::filesystem::remove(kFile0);
  EXPECT_THAT(read_after({after_heartbeats, 102}), Gave({106}));
}

TEST_F(TrailReaderTest, StopsWhenTheTrailIsRebuiltUnderIt) {
  Restart();
  WriteSynced({1});
  const auto reader = OpenFileTrailReader(kPrefix);
  ASSERT_THAT(ReadOn(*reader), Gave({1}));
  std::filesystem::remove_all("dirdat");
  Restart();
  WriteSynced({7, 8});
  EXPECT_THAT(ReadOn(*reader), GaveThenFailed({}, ErrorCode::kGap, "replaced"));
}

}  // namespace
}  // namespace trailgate
