#include <unistd.h>

#include "home/control.h"
#include "home/group.h"
#include "home/group_lock.h"
#include "home/report.h"
#include "support/fails_with.h"
#include "support/scratch_folder.h"

namespace trailgate {
namespace {

using testing::HasSubstr;

class RunningGroupTest : public testing::Test {
 protected:
  ScratchFolder folder;
};

std::string Contents(const char* path) {
  return ReadWholeFile(path, 4096);
}

std::optional<std::string> ReplyTo(std::optional<ControlCall>& call) {
  return call ? call->PollReply() : "not running";
}

TEST_F(RunningGroupTest, TheLockNamesItsHolderAndEndsWithIt) {
  {
    const GroupLock held("ext1");
    EXPECT_THAT([] { return GroupLock("EXT1"); },
                FailsWith(ErrorCode::kInUse, "process " + std::to_string(getpid())));
  }
  EXPECT_NO_THROW(GroupLock("EXT1"));
}

TEST_F(RunningGroupTest, AnswersARequest) {
  ControlServer server("ext1");
  std::optional<ControlCall> call = ControlCall::Send("EXT1", "STATUS");
  EXPECT_EQ(ReplyTo(call), std::nullopt);

  const std::vector<ControlRequest> requests = server.Poll();
  ASSERT_EQ(requests.size(), 1);
  EXPECT_EQ(requests[0].Text(), "STATUS");
  requests[0].Reply("fine");
  EXPECT_EQ(ReplyTo(call), "fine");
  EXPECT_EQ(std::filesystem::status("dirpcs/EXT1.sock").permissions(),
            std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
}

TEST_F(RunningGroupTest, ACallerLearnsThatTheGroupHasEnded) {
  EXPECT_FALSE(ControlCall::Send("ext1", "STATUS"));
  std::optional<ControlCall> call;
  {
    const ControlServer server("ext1");
    call = ControlCall::Send("ext1", "STATUS");
  }
  EXPECT_EQ(ReplyTo(call), "");
  EXPECT_FALSE(ControlCall::Send("ext1", "STATUS"));
  const ControlServer restarted("ext1");
  EXPECT_TRUE(ControlCall::Send("ext1", "STATUS"));
}

TEST_F(RunningGroupTest, EveryReportLineHasTimeSeverityCodeAndSpeaker) {
  Report report({.kind = GroupKind::kReplicat, .name = "REP1", .parameter_file = "dirprm/r.prm"});
  report.ListParameters("REPLICAT rep1");
  report.Abend(Error(ErrorCode::kRowRefused, "no room", "make some"));

  const std::string time = "[-0-9]{10} [:0-9]{8}  ERROR   ";
  const std::string speaker = "  Trailgate REPLICAT REP1, r.prm:  ";
  const std::string events = time + "OGG-01296" + speaker + "error: no room\n" + time +
                             "OGG-01296" + speaker + "  remedy: make some\n" + time + "OGG-01668" +
                             speaker + "PROCESS ABENDING.\n";
  EXPECT_THAT(Contents("ggserr.log"), testing::MatchesRegex(events));
  EXPECT_THAT(Contents("dirrpt/REP1.rpt"),
              testing::EndsWith("REPLICAT rep1\n\n" + Contents("ggserr.log")));
}

TEST_F(RunningGroupTest, AgeingSparesTheReportOfAGroupWithALongerName) {
  SaveGroup({.name = "EXT1"});
  Report({.name = "EXT1"}).ListParameters("neighbour");
  for (const char* run : {"first", "second", "third"}) {
    Report({.name = "EXT"}).ListParameters(run);
  }
  EXPECT_THAT(Contents("dirrpt/EXT.rpt"), HasSubstr("third"));
  EXPECT_THAT(Contents("dirrpt/EXT0.rpt"), HasSubstr("second"));
  EXPECT_THAT(Contents("dirrpt/EXT1.rpt"), HasSubstr("neighbour"));
  EXPECT_THAT(Contents("dirrpt/EXT2.rpt"), HasSubstr("first"));
}

}  // namespace
}  // namespace trailgate
