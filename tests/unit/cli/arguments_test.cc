#include "cli/arguments.h"

#include <gmock/gmock.h>

#include <vector>

#include "support/fails_with.h"

namespace trailgate {
namespace {

Arguments Parse(const std::vector<std::string>& words) {
  return ParseArguments(words);
}

TEST(ArgumentsTest, ReadsRunWithItsOptions) {
  const Arguments arguments = Parse({"--home", "h", "run", "--until-caught-up", "ext1"});

  EXPECT_EQ(arguments.action, Action::kRun);
  EXPECT_EQ(arguments.home, "h");
  EXPECT_EQ(arguments.group, "ext1");
  EXPECT_TRUE(arguments.run_options.until_caught_up);
}

TEST(ArgumentsTest, ReadsTheTools) {
  const Arguments check = Parse({"check", "a", "--connect", "b"});
  EXPECT_THAT(check.files, testing::ElementsAre("a", "b"));
  EXPECT_TRUE(check.connect);

  const Arguments eval = Parse({"eval", "-a", "a=1"});
  EXPECT_EQ(eval.expression, "-a");
  EXPECT_THAT(eval.assignments, testing::ElementsAre("a=1"));

  EXPECT_EQ(Parse({"defgen", "PARAMFILE", "p", "reportfile", "r"}).report_file, "r");
  EXPECT_TRUE(Parse({"run", "r", "--dry-run"}).run_options.dry_run);
}

TEST(ArgumentsTest, AtCsnKeepsThatTransactionAndAfterCsnDoesNot) {
  EXPECT_EQ(Parse({"run", "r", "--atcsn", "7"}).run_options.skip_through, 6);
  EXPECT_EQ(Parse({"run", "r", "--aftercsn", "7"}).run_options.skip_through, 7);
  EXPECT_EQ(Parse({"run", "r", "--atcsn", "0"}).run_options.skip_through, 0);
}

TEST(ArgumentsTest, ALinkTakesGoldenGatesArguments) {
  const std::vector<std::string> words = {"PARAMFILE", "p", "REPORTFILE", "r", "PROCESSID", "E"};
  EXPECT_EQ(ParseArguments(words, "extract").action, Action::kRun);
  EXPECT_EQ(ParseArguments(words, "mgr").group, "MGR");
  EXPECT_EQ(ParseArguments(words, "defgen").report_file, "r");
  const std::vector<std::string> check = {"a.prm", "-C", "extract", "-V"};
  EXPECT_THAT(ParseArguments(check, "checkprm").files, testing::ElementsAre("a.prm"));
}

TEST(ArgumentsTest, PutsEachCommandOnALine) {
  EXPECT_EQ(Parse({"-c", "a", "--home=h", "-c", "b"}).commands, "a\nb\n");
  EXPECT_EQ(Parse({}).commands, std::nullopt);
}

TEST(ArgumentsTest, HelpWinsWhereverItStands) {
  EXPECT_EQ(Parse({"run", "--help"}).action, Action::kHelp);
  EXPECT_EQ(Parse({"--version"}).action, Action::kVersion);
}

TEST(ArgumentsTest, RefusesWrongUsage) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{"run"}, "needs the name of a group"},
      {{"run", "a", "b"}, "unexpected argument \"b\""},
      {{"run", "a", "--until-caughtup"}, "write --until-caught-up"},
      {{"cutover", "a", "--block-write"}, "write --block-writes"},
      {{"logdump", "a", "--from-cns", "1"}, "write --from-csn"},
      {{"tearsown", "a"}, "write teardown"},
      {{"run", "a", "--atcsn", "1", "--skiptransaction"}, "exclude one another"},
      {{"run", "a", "--atcsn", "-1"}, "needs a CSN"},
      {{"logdump", "--table", "t"}, "needs a trail"},
      {{"--json", "eval", "1"}, "--json is for"},
      {{"check"}, "needs a parameter file"},
      {{"eval"}, "eval needs a value"},
      {{"defgen", "reportfile", "r"}, "needs paramfile"},
      {{"--home"}, "--home needs a value"},
      {{"-c", "help", "run", "a"}, "unexpected argument \"run\""},
      {{"DBLOGIN USERID u PASSWORD p"}, "PASSWORD ********\""},
  };
  for (const auto& mistake : cases) {
    EXPECT_THAT([&] { Parse(mistake.first); }, FailsWith(ErrorCode::kInvalidInput, mistake.second));
  }
}

}  // namespace
}  // namespace trailgate
