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
