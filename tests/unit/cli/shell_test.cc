#include "cli/shell.h"

#include <gmock/gmock.h>

#include <sstream>

#include "support/fails_with.h"
#include "support/scratch_folder.h"
#include "syntax/lexer.h"

namespace trailgate {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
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
  Session session_{Connectors{}};
  Shell shell_{session_, out_, errors_};
};

TEST_F(ShellTest, GoesOnAfterAnErrorAndReportsTheFailure) {
  EXPECT_FALSE(RunScript("\n  bogus\nHELP 'open\nADD REPLICAT r, EXTTRAIL aa"));

  EXPECT_THAT(errors_.str(), StartsWith("stdin:2:3: error: unknown command"));
  EXPECT_THAT(errors_.str(), HasSubstr("stdin:3:6: error"));
  EXPECT_EQ(out_.str(), "REPLICAT added.\n");
}

TEST_F(ShellTest, TakesAnyLineEndsCommentsAndContinuedLines) {
  EXPECT_TRUE(
      RunScript("\uFEFF-- R&\r\nADD REPLICAT & -- why\r\n r, &\r EXTTRAIL aa\rEXIT\nbogus"));

  EXPECT_EQ(out_.str(), "REPLICAT added.\n");
}

TEST_F(ShellTest, ThePromptCountsCommands) {
  std::istringstream in("\nHELP EXIT\n");

  shell_.RunInteractively(in);

  EXPECT_THAT(out_.str(), ContainsRegex(R"(GGSCI \(.+\) 1> .*1> EXIT.*GGSCI \(.+\) 2> )"));
}

TEST_F(ShellTest, RefusesALineOverTheLimit) {
  EXPECT_THAT([&] { RunScript(std::string(kMaxTextBytes + 1, 'a')); },
              FailsWith(ErrorCode::kInvalidInput, "longer than the limit"));
}

}  // namespace
}  // namespace trailgate
