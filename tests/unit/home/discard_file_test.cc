#include "home/discard_file.h"

#include <fcntl.h>
#include <gtest/gtest.h>

#include "support/scratch_folder.h"

namespace trailgate {
namespace {

class DiscardFileTest : public testing::Test {
 protected:
  static DiscardFile Open(Csn committed) { return {"REP", "bad.sql", 1000, {committed}}; }

  static std::string Contents() { return ReadWholeFile("bad.sql", 1000); }

  // Leaves the second entry prepared for the commit of CSN 20, as a crash would.
  static void CrashAroundCommit() {
    DiscardFile file = Open(0);
    file.Add("first\n");
    file.Prepare({10});
    file.Publish();
    file.Add("second\n");
    file.Prepare({20});
  }

  ScratchFolder folder;
};

TEST_F(DiscardFileTest, DropsEntriesWhoseCommitNeverHappened) {
  CrashAroundCommit();

  std::ignore = Open(10);
  std::ignore = Open(20);

  EXPECT_EQ(Contents(), "first\n");
}

TEST_F(DiscardFileTest, PublishesEntriesWhoseCommitHappened) {
  CrashAroundCommit();

  std::ignore = Open(20);
  std::ignore = Open(20);

  EXPECT_EQ(Contents(), "first\nsecond\n");
}

TEST_F(DiscardFileTest, FinishesACopyThatWasCutShort) {
  CrashAroundCommit();
  File("bad.sql", O_WRONLY | O_APPEND).Write("sec");

  std::ignore = Open(20);

  EXPECT_EQ(Contents(), "first\nsecond\n");
}

TEST_F(DiscardFileTest, KeepsWhatAnotherGroupHasAppendedMeanwhile) {
  CrashAroundCommit();
  File("bad.sql", O_WRONLY | O_APPEND).Write("other\n");

  std::ignore = Open(20);

  EXPECT_EQ(Contents(), "first\nother\nsecond\n");
}

}  // namespace
}  // namespace trailgate
