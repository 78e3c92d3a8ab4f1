#include "cli/program.h"

#include <gmock/gmock.h>

#include <vector>

#include "base/file.h"
#include "support/scratch_folder.h"

namespace trailgate {
namespace {

using testing::HasSubstr;

class ProgramTest : public testing::Test {
 protected:
  int Run(const std::vector<std::string>& words) {
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    const int status = RunProgram(words);
    out_ = testing::internal::GetCapturedStdout();
    errors_ = testing::internal::GetCapturedStderr();
    return status;
  }

  ScratchFolder folder_;
  std::string out_;
  std::string errors_;
};

TEST_F(ProgramTest, CheckFailsOnlyForAFileThatIsNotWellFormed) {
  ReplaceFileDurably("mgr.prm", "PORT 7809");
  ReplaceFileDurably("bad.prm", "PROT 7809");

  EXPECT_EQ(Run({"check", "mgr.prm"}), kExitSuccess);
  EXPECT_THAT(out_, HasSubstr("mgr.prm: well formed"));

  EXPECT_EQ(Run({"check", "bad.prm", "absent.prm", "mgr.prm"}), kExitFailure);
  EXPECT_THAT(out_, HasSubstr("bad.prm: 1 error\nabsent.prm: 1 error\n"));
  EXPECT_THAT(errors_, HasSubstr("bad.prm:1:1: error: unknown parameter"));
}

TEST_F(ProgramTest, CheckLooksWhereItWasTypedAndThenInTheHome) {
  CreateFolders("home");
  ReplaceFileDurably("here.prm", "PORT 1");
  ReplaceFileDurably("home/here.prm", "wrong");
  ReplaceFileDurably("home/there.prm", "PORT 1");

  EXPECT_EQ(Run({"--home", "home", "check", "here.prm", "there.prm"}), kExitSuccess) << errors_;
}

TEST_F(ProgramTest, EvalPrintsTheValue) {
  EXPECT_EQ(Run({"eval", "a * 2", "a=21"}), kExitSuccess);
  EXPECT_EQ(out_, "42\n");
}

}  // namespace
}  // namespace trailgate
