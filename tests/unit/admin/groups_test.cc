#include "admin/admin_fixture.h"
#include "home/group_lock.h"

namespace trailgate {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

using GroupsTest = AdminTest;

constexpr const char* kAddExtract = "ADD EXTRACT e, TRANLOG, BEGIN NOW";

TEST_F(GroupsTest, AddExtractLogsItsTablesAndThenRegistersInTheFilesDatabase) {
  WriteExtractFile("SOURCEDB x://file\nSETENV (TG_SETTING = '+set')\nTABLE s.*;");
  Run("DBLOGIN SOURCEDB x://login");

  EXPECT_EQ(Run("add ext e integrated tranlog &\n begin now, desc 'mine'"), "EXTRACT added.\n");

  EXPECT_THAT(servers_.calls, ElementsAre("log x://file", "register x://file+set"));
  EXPECT_EQ(Saved("e").begin, (SourcePosition{42, "token"}));
  EXPECT_EQ(std::getenv("TG_SETTING"), nullptr);
  EXPECT_THAT(Run(kAddExtract), HasSubstr("EXTRACT E already exists"));
}

TEST_F(GroupsTest, WithoutAFileAddExtractNeedsALogin) {
  EXPECT_THAT(Run(kAddExtract), HasSubstr("there is no dirprm/e.prm and no DBLOGIN"));
  Run("DBLOGIN SOURCEDB x://login");

  EXPECT_EQ(Run(kAddExtract), "EXTRACT added.\n");
  EXPECT_THAT(servers_.calls, ElementsAre("register x://login"));
}

TEST_F(GroupsTest, AnInvalidFileFailsUnlessThereIsALogin) {
  WriteExtractFile("TABEL s.t;");
  EXPECT_THAT(Run(kAddExtract), StartsWith("dirprm/e.prm:3:1: error"));
  EXPECT_THAT(ListGroups(), IsEmpty());
  Run("DBLOGIN SOURCEDB x://login");

  EXPECT_THAT(Run(kAddExtract), AllOf(StartsWith("warning"), EndsWith("EXTRACT added.\n")));
}

TEST_F(GroupsTest, ALoginThatFailsGivesWayToTheSessionsWithoutItsSetEnv) {
  WriteExtractFile("SOURCEDB x://down\nSETENV (TG_SETTING = '+set')\nTABLE s.*;");
  Run("DBLOGIN SOURCEDB x://login");

  EXPECT_THAT(Run(kAddExtract), HasSubstr("cannot connect"));
  EXPECT_THAT(servers_.calls, ElementsAre("log x://login", "register x://login"));
}

TEST_F(GroupsTest, ATableThatCannotBeLoggedIsAWarning) {
  WriteExtractFile("SOURCEDB x://file\nTABLE s.missing;");

  EXPECT_THAT(Run(kAddExtract), EndsWith("no such table\n  remedy: create it\nEXTRACT added.\n"));
}

TEST_F(GroupsTest, AMalformedCommandChangesNothing) {
  Run("DBLOGIN SOURCEDB x://a");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"ADD EXTRACT e, TRANLOG, BEGIN 2025-01-01", "keeps no log from before"},
      {"ADD EXTRACT e, TRANLOG", "expected BEGIN NOW"},
      {"ADD EXTRACT e, TRANLOG, BEGIN NOW, PARMS x", "write PARAMS"},
      {"ADD EXTRACT muchtoolong, TRANLOG, BEGIN NOW", "in:1:13: error"},
      {"ADD REPLICAT r", "expected EXTTRAIL"},
      {"ADD REPLICAT r, EXTTRAIL dirprm", "names a folder"},
      {"ADD REPLICAT r, EXTTRAIL aa, NODBCHECKPOINT", "exactly once"},
      {"ADD EXTTRAIL aa, EXTRACT e", "EXTRACT E does not exist"},
      {"ADD EXTTRAIL aa, EXTRACT e, MEGABYTES 0", "from 1 to"},
      {"DELETE ghost", "group GHOST does not exist"},
  };
  for (const auto& [command, message] : cases) {
    EXPECT_THAT(Run(command), HasSubstr(message));
  }
  EXPECT_THAT(ListGroups(), IsEmpty());
  EXPECT_THAT(servers_.calls, IsEmpty());
}

TEST_F(GroupsTest, ATrailHasOneExtractAndAnExtractOneTrail) {
  Run("DBLOGIN SOURCEDB x://a; ADD EXT e TRANLOG BEGIN NOW; ADD EXT f TRANLOG BEGIN NOW");

  EXPECT_EQ(Run("ADD EXTTRAIL ./dirdat/aa, EXTRACT e, MEGABYTES 5"), "EXTTRAIL added.\n");
  EXPECT_THAT(Run("ADD EXTTRAIL dirdat/aa, EXTRACT f"), HasSubstr("EXTRACT E writes"));
  Run("ADD EXTTRAIL dirdat/bb, EXTRACT e; ADD EXTTRAIL dirdat/aa, EXTRACT e");
  EXPECT_THAT(Saved("e").trails,
              testing::ElementsAre(Group::Trail{"./dirdat/aa", 5}, Group::Trail{"dirdat/bb", 500}));
}

TEST_F(GroupsTest, AddReplicatNeedsNoDatabase) {
  ReplaceFileDurably("GLOBALS", "CHECKPOINTTABLE g.t");

  EXPECT_EQ(Run("ADD REP r, EXTTRAIL ./aa"), "REPLICAT added.\n");
  Run("ADD REPLICAT target EXTTRAIL ./aa, CHECKPOINTTABLE c.t, PARAMS /x/y.prm");

  EXPECT_EQ(ToString(Saved("r").requested_checkpoint_table.value_or(TablePattern{})), "g.t");
  EXPECT_EQ(ToString(Saved("target").requested_checkpoint_table.value_or(TablePattern{})), "c.t");
  EXPECT_EQ(Saved("target").parameter_file, "/x/y.prm");
  EXPECT_NE(Saved("r").id, Saved("target").id);
}

TEST_F(GroupsTest, UnregisterIsRefusedWhileRunningAndHarmlessTwice) {
  Run("DBLOGIN SOURCEDB x://a; REGISTER EXTRACT e DATABASE");
  EXPECT_THAT(servers_.registrations, ElementsAre(RegistrationName("e")));
  {
    const GroupLock running("e");
    EXPECT_THAT(Run("UNREGISTER EXTRACT e"), HasSubstr("running"));
  }
  EXPECT_THAT(Run("UNREGISTER EXTRACT e"), HasSubstr("successfully unregistered"));
  EXPECT_EQ(Run("UNREGISTER EXTRACT e"), "EXTRACT E is not registered with database x://a.\n");
}

TEST_F(GroupsTest, DeleteReleasesWhatTheDatabasesHold) {
  Run("DBLOGIN SOURCEDB x://a; ADD EXT e TRANLOG BEGIN NOW; ADD REP r EXTTRAIL aa");
  Group started = Saved("r");
  started.checkpoint_table = TableName{"c", "t"};
  SaveGroup(started);

  EXPECT_THAT(Run("DELETE REPLICAT e"), HasSubstr("was added as EXTRACT"));
  EXPECT_EQ(Run("DELETE e; DELETE REP r"), "Deleted EXTRACT E.\nDeleted REPLICAT R.\n");

  EXPECT_THAT(servers_.registrations, IsEmpty());
  EXPECT_EQ(servers_.calls.back(), "delete R from c.t");
  EXPECT_THAT(ListGroups(), IsEmpty());
}

TEST_F(GroupsTest, DeleteWithoutItsDatabaseNeedsAnExclamationMark) {
  WriteExtractFile("SOURCEDB x://file\nTABLE s.*;");
  Run(kAddExtract);
  WriteExtractFile("SOURCEDB x://down\nTABLE s.*;");

  EXPECT_THAT(Run("DELETE EXTRACT e"), HasSubstr("start the server; or add !"));
  EXPECT_THAT(Run("DELETE EXTRACT e!"),
              AllOf(HasSubstr("UNREGISTER EXTRACT E"), EndsWith("Deleted EXTRACT E.\n")));
  EXPECT_TRUE(PathExists("dirprm/e.prm"));
}

TEST_F(GroupsTest, AWildcardDeletesAllOrNoneAndOnlyWhenConfirmed) {
  Run("ADD REP r1 EXTTRAIL aa; ADD REP r2 EXTTRAIL aa; ADD REP other EXTTRAIL aa");

  EXPECT_THAT(Run("DELETE REPLICAT r*"), HasSubstr("add !"));
  EXPECT_THAT(Run("DELETE EXTRACT * !"), HasSubstr("does not exist"));
  {
    const GroupLock running("r2");
    EXPECT_THAT(Run("DELETE REPLICAT r* !"), HasSubstr("running"));
  }
  EXPECT_EQ(Run("DELETE ER r* !"), "Deleted REPLICAT R1.\nDeleted REPLICAT R2.\n");
}

}  // namespace
}  // namespace trailgate
