
#include "admin/admin_fixture.h"
#include "admin/command.h"

namespace trailgate {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

using SessionTest = AdminTest;

TEST_F(SessionTest, SuggestsTheNearestCommandAndGoesOn) {
  EXPECT_THAT(Run("add extrct e"), HasSubstr("write ADD EXTRACT"));
  EXPECT_THAT(Run("dblogn userid u"), HasSubstr("write DBLOGIN"));
  EXPECT_THAT(Run("xyzzy; create subdirs"), EndsWith("created\n"));
}

TEST_F(SessionTest, SaysWhatToDoInsteadOfACommandThatDoesNotApply) {
  EXPECT_THAT(Run("add distpath p"), HasSubstr("in:1:1: error: ADD DISTPATH does not apply"));
  EXPECT_THAT(Run("add distpath p"), HasSubstr("EXTTRAILSOURCE"));
  EXPECT_THAT(Run("add recvpath p"), HasSubstr("add a pump with RMTHOST"));
}

TEST_F(SessionTest, RunsNothingAfterExit) {
  EXPECT_EQ(Run("-- bye\nquit\nhelp"), "");
}

TEST_F(SessionTest, CreatesTheFoldersThatAreMissing) {
  EXPECT_THAT(Run("CREATE SUBDIRS"), HasSubstr("dirprm: already exists\n"));
  EXPECT_TRUE(std::filesystem::is_directory("dirdat"));
}

TEST_F(SessionTest, AFailedLoginForgetsTheEarlierOne) {
  for (const char* const login :
       {"DBLOGIN SOURCEDB x://down", "DBLOGIN SOURCEDB x://a PASSWORD 'open", "DBLOGIN what"}) {
    ASSERT_EQ(Run("DBLOGIN SOURCEDB x://a"), "Successfully logged into database.\n");
    EXPECT_THAT(Run(login), HasSubstr("error"));
    EXPECT_THAT(Run("ADD TRANDATA s.t"), HasSubstr("not logged into a database"));
  }
}

TEST_F(SessionTest, ALoginWithoutADatabaseTakesItFromGlobals) {
  EXPECT_THAT(Run("DBLOGIN USERID u"), HasSubstr("names no database"));
  ReplaceFileDurably("GLOBALS", "SOURCEDB x://global");

  Run("DBLOGIN USERID u, PASSWORD p\nADD TRANDATA s.t");

  EXPECT_THAT(servers_.calls, ElementsAre("log x://global"));
}

TEST_F(SessionTest, NeverRepeatsAPassword) {
  for (const char* const command :
       {"DBLOGIN USERID u PASSWORD a hunter", "DBLOGIN u/hunter", "DBLOGIN x://u:hunter@a",
        "DBLOGIN USERID u PASSWORD a; hunter", "DBLOGN PASSWORD hunter", "ADD x://u:hunter@a",
        "ALTER CREDENTIALSTORE ADD USR u PASSWORD hunter"}) {
    EXPECT_THAT(Run(command), testing::AllOf(HasSubstr("error"), Not(HasSubstr("hunter"))));
  }
}

TEST_F(SessionTest, AnyOptionOfTranDataLogsWholeRows) {
  Run("DBLOGIN SOURCEDB x://a");
  EXPECT_EQ(Run("ADD TRANDATA s.*"),
            "Logging of supplemental log data is enabled for table s.t with LEVEL\n");
  EXPECT_FALSE(servers_.last_selection.entries.at(0).whole_rows);

  for (const char* const command : {"ADD SCHEMATRANDATA s ALLCOLS", "ADD TRANDATA s.t ALLCOLS",
                                    "ADD TRANDATA s.t, COLS (a), NOKEY"}) {
    EXPECT_THAT(Run(command), HasSubstr("enabled"));
    EXPECT_TRUE(servers_.last_selection.entries.at(0).whole_rows) << command;
  }
  EXPECT_THAT(servers_.last_selection.entries.at(0).columns, ElementsAre(Name{"a"}));
}

TEST_F(SessionTest, AWildcardThatMatchesNothingIsOnlyAWarning) {
  Run("DBLOGIN SOURCEDB x://a");
  EXPECT_EQ(Run("ADD TRANDATA new.*"), "warning: no table matches new.* yet\n");
  EXPECT_THAT(Run("DELETE TRANDATA s.*"), HasSubstr("disabled for table s.t"));
}

TEST_F(SessionTest, TheCheckpointTableComesFromTheCommandGlobalsOrTheConnector) {
  Run("DBLOGIN TARGETDB x://a");
  EXPECT_EQ(Run("ADD CHECKPOINTTABLE"), "Successfully created checkpoint table own.choice.\n");
  Run("DELETE CHECKPOINTTABLE");
  ReplaceFileDurably("GLOBALS", "CHECKPOINTTABLE g.t");
  Run("DELETE CHECKPOINTTABLE !\nDELETE CHECKPOINTTABLE c.t!");

  EXPECT_THAT(servers_.calls, ElementsAre(R"(drop "own"."choice")", "drop g.t", "drop c.t"));
}

TEST_F(SessionTest, WithoutAConsoleRunsNoProgramAndOpensNoPath) {
  for (const char* const command : {"SHELL true", "OBEY x", "EDIT PARAMS e", "VIEW REPORT ../x"}) {
    EXPECT_THAT(Run(command), HasSubstr("only the shell")) << command;
  }
}

TEST(CommandTableTest, NoTwoCommandsShareAName) {
  std::set<std::string_view> names;
  for (const Command& command : AllCommands()) {
    EXPECT_TRUE(names.insert(command.name).second) << command.name;
  }
}

TEST(CommandTableTest, TheManualNamesEveryBuiltCommand) {
  const std::string page = ReadWholeFile(TRAILGATE_DOCS "/commands.md", 1'000'000);
  for (const Command& command : AllCommands()) {
    const bool named = page.find('`' + std::string(command.name)) != std::string::npos;
    EXPECT_TRUE(named || command.run == nullptr) << command.name;
  }
}

}  // namespace
}  // namespace trailgate
