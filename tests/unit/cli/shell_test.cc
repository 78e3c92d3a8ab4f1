#include "cli/shell.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "base/file.h"
#include "cli/completion.h"
#include "support/scratch_folder.h"
#include "syntax/lexer.h"

namespace trailgate {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class ShellTest : public testing::Test {
 protected:
  bool RunScript(const std::string& text) {
    std::istringstream in(text);
    return shell_.RunScript(in, "stdin");
  }

  ScratchFolder home_;
  std::ostringstream out_;
  std::ostringstream errors_;
  Shell shell_{{}, {}, out_, errors_};
};

TEST_F(ShellTest, GoesOnAfterAnErrorAndReportsTheFailure) {
  EXPECT_FALSE(RunScript("\n  bogus\nHELP 'open\nADD REPLICAT r, EXTTRAIL aa"));

  EXPECT_THAT(errors_.str(), StartsWith("stdin:2:3: error: unknown command"));
  EXPECT_THAT(errors_.str(), HasSubstr("stdin:3:6: error"));
  EXPECT_EQ(out_.str(), "REPLICAT added.\n");
}

TEST_F(ShellTest, ALineThatIsNotTextFailsAloneAndIsMaskedInTheHistory) {
  EXPECT_FALSE(RunScript(std::string("DBLOGIN USERID u, PASSWORD hunter") + '\0' + "\nHISTORY"));

  EXPECT_THAT(out_.str(), HasSubstr("1: ********\n"));
}

TEST_F(ShellTest, NoViewCanSteerTheTerminal) {
  EXPECT_TRUE(RunScript("ADD REPLICAT r, EXTTRAIL aa, DESC 'a\x1b[2J'\nINFO r"));

  EXPECT_THAT(out_.str(), HasSubstr("a\\x1b[2J"));
}

TEST_F(ShellTest, TakesAnyLineEndsCommentsAndContinuedLines) {
  EXPECT_TRUE(
      RunScript("\uFEFF-- R&\r\nADD REPLICAT & -- why\r\n r, &\r EXTTRAIL aa\rEXIT\nbogus"));

  EXPECT_EQ(out_.str(), "REPLICAT added.\n");
}

TEST_F(ShellTest, AScriptAnswersAQuestionOnItsNextLine) {
  EXPECT_FALSE(RunScript("ADD REPLICAT r, EXTTRAIL aa\nDELETE *\nn\nDELETE *\nSTATUS r"));
  EXPECT_EQ(out_.str(), "REPLICAT added.\nREPLICAT R: STOPPED\n");

  EXPECT_TRUE(RunScript("DELETE *\r\n y\r\n"));
  EXPECT_THAT(out_.str(), HasSubstr("Deleted REPLICAT R."));
}

TEST_F(ShellTest, ThePromptCountsCommands) {
  RunScript("\nHELP EXIT\n");

  EXPECT_THAT(shell_.Prompt(), ContainsRegex(R"(^GGSCI \(.+\) 2> $)"));
}

TEST_F(ShellTest, RefusesALineOverTheLimit) {
  EXPECT_FALSE(RunScript(std::string(kMaxTextBytes + 1, 'a')));
  EXPECT_THAT(errors_.str(), HasSubstr("longer than the limit"));
}

TEST_F(ShellTest, ObeyGoesOnAfterAnErrorAndNestsOnlyWhenAllowed) {
  ReplaceFileDurably("outer", "OBEY inner\nALLOWNESTED\nOBEY inner");
  ReplaceFileDurably("inner", "ADD REPLICAT r, EXTTRAIL aa");

  EXPECT_FALSE(RunScript("OBEY outer"));

  EXPECT_THAT(errors_.str(), StartsWith("outer:1:1: error: this OBEY is itself in an obey file"));
  EXPECT_EQ(out_.str(), "REPLICAT added.\n");
}

TEST_F(ShellTest, AFileThatObeysItselfEndsSoon) {
  ReplaceFileDurably("loop", "ALLOWNESTED\nOBEY loop\nOBEY loop\nOBEY loop");

  EXPECT_FALSE(RunScript("OBEY loop\nHELP EXIT"));

  EXPECT_THAT(errors_.str(), HasSubstr("more than 16 deep"));
  EXPECT_THAT(out_.str(), HasSubstr("Leave the shell"));
}

TEST_F(ShellTest, ShellTakesItsWholeLineAndNoMore) {
  EXPECT_TRUE(RunScript("sh echo \"it's\" --x >a; true &\nEXIT"));
  EXPECT_EQ(ReadWholeFile("a", 99), "it's --x\n");
}

TEST_F(ShellTest, RepeatsAndListsCommandsWithoutTheirPasswords) {
  RunScript("SH echo x >>a\nDBLOGN USERID u PASWORD hunter\n!1\n!\n! sh\nHISTORY");

  EXPECT_EQ(ReadWholeFile("a", 99), "x\nx\nx\nx\n");
  EXPECT_THAT(out_.str(), HasSubstr("2: DBLOGN USERID ********\n3: SH echo x >>a\n"));
}

TEST_F(ShellTest, ViewParamsMasksSecretsEvenInAFileWithMistakes) {
  CreateFolders("dirprm");
  ReplaceFileDurably("dirprm/e.prm",
                     "EXTRACT e -- mine\nUSERID u, PASSWORD hunter\nUSERID u, PASSWORD 'hunter\n"
                     "USERID u PASWORD hunter\nSOURCEDB postgresql://u:hunter@127.0.0.1/d\n"
                     "MACRO #in PARAMS (#p) BEGIN USERID u PASSWORD #p\nEND;\n#in (hunter)\n"
                     "TABLE s.${UNSET_HERE};\n");

  EXPECT_TRUE(RunScript("VIEW PARAM E"));

  EXPECT_THAT(out_.str(), StartsWith("EXTRACT e -- mine\n"));
  EXPECT_THAT(out_.str(), HasSubstr("\nTABLE s.${UNSET_HERE};\n"));
  EXPECT_THAT(out_.str(), Not(HasSubstr("hunter")));
}

TEST_F(ShellTest, EditParamsChecksWhatTheEditorSaved) {
  ReplaceFileDurably("draft", "EXTRACT e\nTABEL s.t;\n");

  EXPECT_TRUE(RunScript("SET EDITOR cp draft\nEDIT PARAMS e"));

  EXPECT_THAT(errors_.str(), HasSubstr("dirprm/e.prm:2:1: unknown parameter"));
}

TEST_F(ShellTest, LogsOnlyCommandsThatChangeSomething) {
  RunScript("ADD REPLICAT r, EXTTRAIL aa\nHELP EXIT\nADD REPLICAT hunter, PASWORD");
  out_.str("");

  RunScript("VIEW GGSEVT");

  EXPECT_THAT(out_.str(), ContainsRegex(R"(ADD REPLICAT r, EXTTRAIL aa.*REPLICAT \(failed\))"));
  EXPECT_THAT(out_.str(), Not(ContainsRegex("HELP|hunter")));
}

TEST_F(ShellTest, InfoParamKnowsTheOptionsOfTableAndMap) {
  EXPECT_TRUE(RunScript("INFO PARAMS FETCHCOLS\nINFO PARAMS tokens"));

  EXPECT_THAT(out_.str(), ContainsRegex("FETCHCOLS.*: not built.*TOKENS.*: Extract\n.*: built"));
}

TEST_F(ShellTest, HelpFindsCommandsByAnyWord) {
  EXPECT_TRUE(RunScript("HELP rmttrail\nHELP ETROLLOVER\nHELP CONNECT\nINFO PARAM colmatch"));

  EXPECT_THAT(out_.str(), ContainsRegex("ADD RMTTRAIL.*ALTER EXTRACT.*Does not apply.*: COLMATCH"));
}

TEST_F(ShellTest, JsonHasOneObjectForEachCommand) {
  Shell shell({}, {.json = true}, out_, errors_);
  std::istringstream in("SHOW; bogus");
  EXPECT_FALSE(shell.RunScript(in, "stdin"));

  std::istringstream lines(out_.str());
  nlohmann::json shown;
  nlohmann::json failed;
  lines >> shown >> failed;
  EXPECT_EQ(shown["views"][0]["data"]["nested_obey"], false);
  EXPECT_EQ(failed["error"]["where"], "stdin:1:7");
  EXPECT_EQ(errors_.str(), "");
}

TEST_F(ShellTest, CompletesCommandsAndGroupsOfTheRightKind) {
  RunScript("ADD REPLICAT r1, EXTTRAIL aa; ADD EXTRACT p1, EXTTRAILSOURCE aa");

  EXPECT_THAT(CompleteCommand("view "),
              ElementsAre("DISCARD", "FAILURE", "FLOW", "GGSEVT", "HISTORY", "PARAMS", "REPORT",
                          "TABLES", "TRAIL", "VERIFY"));
  EXPECT_THAT(CompleteCommand("alter rep "), ElementsAre("R1"));
  EXPECT_THAT(CompleteCommand("alter ext p1, "), testing::Contains("ETROLLOVER"));
}

}  // namespace
}  // namespace trailgate
