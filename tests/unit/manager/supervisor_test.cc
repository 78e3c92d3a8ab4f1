#include "manager/supervisor.h"

#include <gmock/gmock.h>

#include "home/hold.h"
#include "home/status_file.h"
#include "manager/lag_watch.h"
#include "support/scratch_folder.h"

namespace trailgate {
namespace {

using std::chrono::minutes;

class SupervisorTest : public testing::Test {
 protected:
  SupervisorTest() { SaveGroup(group); }

  // Returns the number of a run that was killed as soon as it began.
  std::uint32_t RunAndDie() { return StatusWriter(group).BeginRun().run; }

  void WatchFor(minutes duration) {
    for (const auto end = now + duration; now < end; now += std::chrono::seconds(30)) {
      supervisor.Watch(ListStatuses(), now);
    }
  }

  ScratchFolder folder;
  const Group group{.name = "EXT1", .id = "one"};
  ManagerSettings settings{.autorestart = {{{GroupKind::kExtract, "e*"}}}};
  Report report{{.name = "MGR"}};
  SteadyClock::time_point now = SteadyClock::now();
  int starts = 0;
  Supervisor supervisor{settings, report,
                        [this](const std::string& /*name*/) {
                          ++starts;
                          RunAndDie();
                        },
                        now};
};

TEST_F(SupervisorTest, TwoRetriesAreThreeAttemptsUntilTheCountIsReset) {
  RunAndDie();
  WatchFor(minutes(2));
  EXPECT_EQ(starts, 0);
  WatchFor(minutes(100));
  EXPECT_EQ(starts, 3);
  WatchFor(minutes(100));
  EXPECT_EQ(starts, 6);
}

TEST_F(SupervisorTest, LeavesAloneAGroupThatNeverRanOrWasEndedOnPurpose) {
  WatchFor(minutes(10));
  const std::uint32_t run = RunAndDie();
  WatchFor(minutes(1));
  DismissRun("EXT1", run);
  WatchFor(minutes(10));
  EXPECT_EQ(starts, 0);
}

TEST_F(SupervisorTest, PutsOffARestartWhileACommandIsStoppingGroups) {
  RunAndDie();
  {
    const Hold hold(Chore::kRestarting);
    WatchFor(minutes(10));
    EXPECT_EQ(starts, 0);
  }
  WatchFor(minutes(1));
  EXPECT_EQ(starts, 1);
}

TEST_F(SupervisorTest, AutostartsOnceAndOnlyTheRightKind) {
  SaveGroup({.kind = GroupKind::kReplicat, .name = "REP1"});
  settings = {.autostart = {{{GroupKind::kExtract, "*"}}}};
  WatchFor(minutes(10));
  EXPECT_EQ(starts, 1);
}

TEST_F(SupervisorTest, ALagIsLoggedOnceAsItBecomesCriticalAndOnceAsItRecovers) {
  settings.lag_critical = minutes(1);
  LagWatch watch(settings, report);
  const Timestamp time = Now();
  for (const int seconds : {0, 59, 61, 58, 62, 1, 0}) {
    const Progress progress{.source_time = time - std::chrono::seconds(seconds)};
    watch.Watch({{.name = "EXT1", .status = {.state = RunState::kRunning, .progress = progress}}},
                time);
  }
  EXPECT_THAT(ReadWholeFile("ggserr.log", SIZE_MAX),
              testing::MatchesRegex("[^\n]*WARNING OGG-00947[^\n]*EXT1 is 00:01:01[^\n]*\n"
                                    "[^\n]*INFO    OGG-00948[^\n]*EXT1 is 00:00:01[^\n]*\n"));
}

}  // namespace
}  // namespace trailgate
