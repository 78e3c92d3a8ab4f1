#include "trail/trail_files.h"

#include "trail/trail_fixture.h"

namespace trailgate {
namespace {

using testing::ElementsAre;

// Three files, with two transactions in each. A commit's time in seconds is its CSN.
class TrailFilesTest : public TrailFixture {
 protected:
  TrailFilesTest() {
    Restart();
    for (const Csn csn : {110, 130, 150}) {
      writer->RollOver();
      WriteSynced({csn, csn + 10});
    }
    ends = ReadFrom().ends;
  }

  static TrailPosition AtSecond(int second) {
    return FindPositionOfTime(kPrefix, Timestamp(std::chrono::seconds(second)), {});
  }

  std::vector<TrailPosition> ends;
};

TEST_F(TrailFilesTest, ListsFilesEvenWithADamagedHeader) {
  Overwrite(kFile0, "junk");
  const std::vector<TrailFileInfo> files = ListTrailFiles(kPrefix);
  ASSERT_EQ(files.size(), 3);
  EXPECT_FALSE(files[0].header);
  EXPECT_EQ(files[1].path, kFile1);
  EXPECT_EQ(files[1].bytes, Contents(kFile1).size());
  EXPECT_EQ(files[1].header.value_or(TrailFileHeader()).source_position.csn, 120);
  EXPECT_THAT(ListTrails("dirdat"), ElementsAre(kPrefix));
}

TEST_F(TrailFilesTest, TheExtentLeavesOutWhatIsNotDurable) {
  BeginWithRow(170);
  Commit(170);
  BeginWithRow(180, 1 << 20);
  const TrailExtent extent = FindTrailExtent(kPrefix).value_or(TrailExtent());
  EXPECT_EQ(extent.end, ends.back());
  EXPECT_EQ(extent.source_position.csn, 160);
  EXPECT_FALSE(FindTrailExtent("dirdat/zz"));
}

TEST_F(TrailFilesTest, APurgeSparesTheLastFileAndItsWriter) {
  EXPECT_THAT(RemoveTrailFilesBefore(kPrefix, 1), ElementsAre(kFile0));
  EXPECT_THAT(RemoveTrailFilesBefore(kPrefix, 99), ElementsAre(kFile1));
  EXPECT_EQ(Restart().source_position.csn, 160);
  WriteSynced({170});
  EXPECT_THAT(ReadFrom({2, 0}), Gave({150, 160, 170}));
}

TEST_F(TrailFilesTest, AReaderStopsOnlyIfItNeededAPurgedFile) {
  RemoveTrailFilesBefore(kPrefix, 1);
  EXPECT_THAT(ReadFrom(), GaveThenFailed({}, ErrorCode::kGap, "EXTSEQNO 1"));
  EXPECT_THAT(ReadFrom(ends[0]), GaveThenFailed({}, ErrorCode::kGap, kFile0));
  EXPECT_THAT(ReadFrom(ends[1]), Gave({130, 140, 150, 160}));
}

TEST_F(TrailFilesTest, FindsTheFirstTransactionAtOrAfterACsnOrTime) {
  for (int point = 100; point <= 170; point += 5) {
    std::vector<Csn> expected = {110, 120, 130, 140, 150, 160};
    std::erase_if(expected, [&](Csn csn) { return csn < static_cast<Csn>(point); });
    EXPECT_THAT(ReadFrom(FindPositionOfCsn(kPrefix, point, {})), Gave(expected));
    EXPECT_THAT(ReadFrom(AtSecond(point)), Gave(expected));
  }
}

TEST_F(TrailFilesTest, APointInAPurgedFileIsAGap) {
  RemoveTrailFilesBefore(kPrefix, 1);
  EXPECT_THAT([] { return FindPositionOfCsn(kPrefix, 120, {}); },
              FailsWith(ErrorCode::kGap, kFile1));
  EXPECT_THAT([] { return AtSecond(120); }, FailsWith(ErrorCode::kGap, kFile1));
  EXPECT_EQ(FindPositionOfCsn(kPrefix, 121, {}), (TrailPosition{1, 0}));
}

TEST_F(TrailFilesTest, OnlyABoundaryIsAPlaceToStart) {
  RequireBoundary(kPrefix, {1, 0}, {});
  RequireBoundary(kPrefix, ends[2], {});
  const TrailPosition inside{1, ends[2].offset + 1};
  EXPECT_THAT([&] { RequireBoundary(kPrefix, inside, {}); },
              FailsWith(ErrorCode::kInvalidInput, "no transaction starts"));
  EXPECT_THAT(
      [] {
        RequireBoundary(kPrefix, {3, 0}, {});
      },
      FailsWith(ErrorCode::kInvalidInput, "no trail file"));
}

TEST_F(TrailFilesTest, AStoppedWriterContinuesInTheFileThatARolloverStarted) {
  EXPECT_THAT([] { RollOverTrail(kPrefix); }, FailsWith(ErrorCode::kInUse, kPrefix));
  writer.reset();
  EXPECT_EQ(RollOverTrail(kPrefix), 3);
  EXPECT_EQ(Restart().source_position.csn, 160);
  WriteSynced({170});
  EXPECT_EQ(ReadFrom().ends.back().sequence, 3);
}

TEST_F(TrailFilesTest, ReadsOneFileUnderAnyNameUpToItsDamage) {
  std::string bytes = Contents(kFile1);
  Overwrite("copy", bytes);
  EXPECT_THAT(ReadOn(*OpenTrailFile("copy", {})).ends, ElementsAre(ends[2], ends[3]));
  bytes.back() ^= 1;
  Overwrite("copy", bytes);
  EXPECT_THAT(ReadOn(*OpenTrailFile("copy", {})),
              GaveThenFailed({130}, ErrorCode::kDamaged, "checksum"));
}

}  // namespace
}  // namespace trailgate
