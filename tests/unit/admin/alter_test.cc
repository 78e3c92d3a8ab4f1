#include <fmt/core.h>

#include "admin/admin_fixture.h"
#include "home/group_lock.h"
#include "home/reader_position.h"
#include "support/sample_trail.h"

namespace trailgate {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

class AlterTest : public AdminTest {
 protected:
  SampleTrail trail_;
  TrailPosition first_ = trail_.Insert(1, "orders");
  TrailPosition second_ = trail_.Insert(2, "orders");
  TrailPosition third_ = trail_.Insert(3, "orders");
};

TEST_F(AlterTest, AReaderIsAddedAtATimeAPlaceOrTheEnd) {
  Run("ADD REPLICAT r, EXTTRAIL dirdat/aa, BEGIN 2025-03-04 09:01:30.5+00:00, DESC 'mine'");
  Run(fmt::format("ADD EXTRACT p, EXTTRAILSOURCE dirdat/aa, EXTSEQNO 0, EXTRBA {}", third_.offset));
  Run("ADD REPLICAT late, EXTTRAIL dirdat/aa, BEGIN NOW");

  EXPECT_EQ(Saved("r").first_read, second_);
  EXPECT_EQ(Saved("r").description, "mine");
  EXPECT_EQ(Saved("p").first_read, third_);
  EXPECT_GT(Saved("late").first_read, third_);
}

TEST_F(AlterTest, APlaceInsideATransactionIsRefusedWithItsNeighbours) {
  Run("ADD REPLICAT r, EXTTRAIL dirdat/aa");

  EXPECT_THAT(Run(fmt::format("ALTER r, EXTSEQNO 0, EXTRBA {}, DESC 'x'", second_.offset + 1)),
              HasSubstr(fmt::format("EXTRBA {} or {}", second_.offset, third_.offset)));
  EXPECT_EQ(Saved("r").first_read, TrailPosition());
  EXPECT_EQ(Saved("r").description, "");
}

TEST_F(AlterTest, RefusesWhatCannotBeMeant) {
  Run("DBLOGIN SOURCEDB x://a; ADD EXT e TRANLOG BEGIN NOW; ADD REP r EXTTRAIL dirdat/aa");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"ALTER REPLICAT r", "what to alter"},
      {"ALTER REPLICAT r, BEGIN 2025-02-30", "not a date and time"},
      {"ALTER REPLICAT r, BEGIN 2999-01-01", "still to come"},
      {"ALTER REPLICAT r, BEGIN NOW, EXTSEQNO 0", "second position"},
      {"ALTER REPLICAT r, EXTRBA 5", "no transaction starts at byte 5"},
      {"ALTER REPLICAT r, EXTSEQNO 7", "no trail file"},
      {"ALTER EXTRACT e, BEGIN 2025-01-01", "keeps no log from before"},
      {"ALTER EXTRACT r, BEGIN NOW", "was added as REPLICAT"},
  };
  for (const auto& [command, message] : cases) {
    EXPECT_THAT(Run(command), HasSubstr(message)) << command;
  }
  const GroupLock running("r");
  EXPECT_THAT(Run("ALTER REPLICAT r, BEGIN NOW"), HasSubstr("running"));
}

TEST_F(AlterTest, TakesTheOptionsThatRunbooksAdd) {
  Run("DBLOGIN SOURCEDB x://a; ADD REP r EXTTRAIL dirdat/aa");
  for (const char* const command :
       {"REGISTER EXTRACT e WITH DATABASE shop", "REGISTER EXTRACT e DATABASE CONTAINER (shop)",
        "UNREGISTER EXTRACT e LOGRETENTION", "ADD EXTRACT e, TRANLOG, THREADS 2, BEGIN NOW",
        "ADD TRANDATA s.t, KEYCOLSONLY, PREPARECSN", "ADD SCHEMATRANDATA s NOSCHEDULINGCOLS",
        "INFO r, SHOWCH 5, DETAIL", "ALTER r, EXTTRAIL ./dirdat/aa, EXTSEQNO 0"}) {
    EXPECT_THAT(Run(command), testing::Not(HasSubstr("error"))) << command;
  }
  EXPECT_FALSE(servers_.last_selection.entries.front().whole_rows);
  EXPECT_THAT(Run("ALTER r, EXTTRAIL ./dirdat/bb"), HasSubstr("delete the group"));
  EXPECT_THAT(Run("cd"), HasSubstr("HELP lists"));
}

TEST_F(AlterTest, PurgingLearnsOfTheNewPosition) {
  Run("ADD EXTRACT p, EXTTRAILSOURCE dirdat/aa, BEGIN NOW");

  Run(fmt::format("ALTER EXTRACT p, EXTSEQNO 0, EXTRBA {}", second_.offset));

  EXPECT_EQ(NeededFrom(Saved("p")), second_);
}

TEST_F(AlterTest, APumpNeedsNoDatabaseAndItsRemoteTrailIsNotTheLocalOne) {
  Run("ADD EXTRACT p, EXTTRAILSOURCE dirdat/aa; ADD RMTTRAIL dirdat/aa, EXTRACT p");

  EXPECT_EQ(FindWriter("dirdat/aa").has_value(), false);
  EXPECT_THAT(Run("ADD EXTTRAIL ./dirdat/aa, EXTRACT p"), HasSubstr("the trail that it reads"));
  EXPECT_EQ(Run("ALTER RMTTRAIL ./dirdat/aa, MEGABYTES 7"), "RMTTRAIL altered.\n");
  EXPECT_THAT(Saved("p").trails, ElementsAre(Group::Trail{"dirdat/aa", 7, true}));
  EXPECT_THAT(Run("DELETE EXTTRAIL dirdat/aa"), HasSubstr("has not been added"));
  Run("DELETE RMTTRAIL dirdat/aa");
  EXPECT_THAT(Saved("p").trails, ElementsAre());
  EXPECT_THAT(Run("UNREGISTER EXTRACT p; DELETE p"), EndsWith("for it.\nDeleted EXTRACT P.\n"));
}

}  // namespace
}  // namespace trailgate
