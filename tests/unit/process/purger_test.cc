#include "process/purge/purger.h"

#include "home/hold.h"
#include "home/reader_position.h"
#include "home/status_file.h"
#include "process/purge/background_purge.h"
#include "trail/trail_files.h"
#include "trail/trail_fixture.h"

namespace trailgate {
namespace {

using testing::HasSubstr;

class PurgerTest : public TrailFixture {
 protected:
  PurgerTest() {
    Restart(/*file_bytes=*/1);
    WriteSynced({101, 102, 103, 104, 105, 106});
  }

  static Group AddReader(const std::string& name, GroupKind kind = GroupKind::kReplicat) {
    Group reader{.kind = kind, .name = name, .id = name, .trail = "./dirdat/../dirdat/aa"};
    SaveGroup(reader);
    return reader;
  }

  // Returns the number of the oldest file that is left.
  std::uint32_t Purge() {
    Purger(settings, report).PurgeIfDue(SteadyClock::now());
    return ListTrailFiles(kPrefix).front().sequence;
  }

  static std::uint32_t Last() { return ListTrailFiles(kPrefix).back().sequence; }

  ManagerSettings settings{.purge = {{"./dirdat/a*"}}};
  Report report{{.name = "MGR"}};
};

TEST_F(PurgerTest, StopsAtTheSlowestReaderAndNamesIt) {
  RecordReaderPosition(AddReader("FAST"), {4, 0});
  RecordReaderPosition(AddReader("SLOW", GroupKind::kExtract), {2, 0});
  EXPECT_EQ(Purge(), 2);
  const char* const hold = "aa000000002 is kept: EXTRACT SLOW (STOPPED) still needs it";
  EXPECT_THAT(Contents("ggserr.log"), HasSubstr(hold));
  EXPECT_THAT(Purger(settings, report).Describe(), HasSubstr(hold));
}

TEST_F(PurgerTest, KeepsAllForAReaderThatNeverRanWhateverTheRuleSays) {
  settings.purge[0].use_checkpoints = false;
  AddReader("NEW");
  EXPECT_EQ(Purge(), 0);
}

TEST_F(PurgerTest, KeepsAllWhileAStatusOrAGroupFileIsUnreadable) {
  RecordReaderPosition(AddReader("REP1"), {4, 0});
  Overwrite("dirchk/OTHER.cpr", "torn");
  EXPECT_EQ(Purge(), 0);
  std::filesystem::remove("dirchk/OTHER.cpr");
  Overwrite(StatusPath("REP1").c_str(), "torn");
  EXPECT_EQ(Purge(), 0);
}

TEST_F(PurgerTest, TakesAPatternOfFilesAndKeepsThoseThatItDoesNotMatch) {
  RecordReaderPosition(AddReader("REP1"), {4, 0});
  settings.purge = {{"./dirdat/aa0*[01]"}};
  EXPECT_EQ(Purge(), 2);
  settings.purge = {{"./dirdat/aa0*"}};
  EXPECT_EQ(Purge(), 4);
}

TEST_F(PurgerTest, AReplicatPurgesItsOwnTrailAloneAndHeedsManagersRules) {
  RecordReaderPosition(AddReader("REP1"), {Last(), 0});
  std::ignore = BackgroundPurge("dirdat/bb", {{"dirdat/*"}}, report);
  EXPECT_EQ(ListTrailFiles(kPrefix).front().sequence, 0);

  CreateFolders("dirprm");
  ReplaceFileDurably("dirprm/mgr.prm", "PURGEOLDEXTRACTS dirdat/aa*, MINKEEPFILES 3");
  std::ignore = BackgroundPurge("dirdat/aa", {PurgeRule()}, report);
  EXPECT_EQ(ListTrailFiles(kPrefix).size(), 3);
}

TEST_F(PurgerTest, WaitsForACommandThatIsMovingAReader) {
  RecordReaderPosition(AddReader("REP1"), {4, 0});
  {
    const Hold hold(Chore::kPurging);
    EXPECT_EQ(Purge(), 0);
  }
  EXPECT_EQ(Purge(), 4);
}

TEST_F(PurgerTest, PurgesATrailThatNobodyReadsOnlyIfToldToAndNeverItsLastFile) {
  const std::uint32_t last = Last();
  EXPECT_EQ(Purge(), 0);
  settings.purge = {{.trails = "dirdat/*", .use_checkpoints = false, .keep_files = 0}};
  EXPECT_EQ(Purge(), last);
}

TEST_F(PurgerTest, TheMostCautiousRuleWins) {
  RecordReaderPosition(AddReader("REP1"), {Last(), 0});
  settings.purge.push_back({.trails = "dirdat/aa", .keep_for = std::chrono::hours(1)});
  EXPECT_EQ(Purge(), 0);
  settings.purge.back() = {.trails = "dirdat/aa", .keep_files = 3};
  EXPECT_EQ(Purge(), Last() - 2);
}

TEST_F(PurgerTest, LeavesTrailsThatNoRuleNames) {
  RecordReaderPosition(AddReader("REP1"), {4, 0});
  settings.purge = {{"dirdat/b*"}, {"elsewhere/a*"}};
  EXPECT_EQ(Purge(), 0);
}

}  // namespace
}  // namespace trailgate
