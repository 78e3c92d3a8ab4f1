#include <fcntl.h>
#include <gmock/gmock.h>

#include <thread>

#include "base/stop.h"
#include "home/group_lock.h"
#include "home/group_monitor.h"
#include "home/reader_position.h"
#include "home/requests.h"
#include "home/status_file.h"
#include "support/fails_with.h"
#include "support/scratch_folder.h"

namespace trailgate {
namespace {

using std::chrono::seconds;
using testing::HasSubstr;
using testing::Optional;

class StatusTest : public testing::Test {
 protected:
  StatusTest() { SaveGroup(group); }

  static void Spoil(std::uint64_t offset) {
    File(StatusPath("REP1"), O_WRONLY).WriteAt(offset, "!");
  }

  ScratchFolder folder;
  const Group group{.kind = GroupKind::kReplicat,
                    .name = "REP1",
                    .id = "one",
                    .trail = "dirdat/aa",
                    .first_read = {3, 0}};
};

TEST_F(StatusTest, ARunThatEndsWithoutAWordHasAbended) {
  {
    StatusWriter writer(group);
    std::ignore = writer.BeginRun();
    EXPECT_EQ(ReadStatus("REP1").state, RunState::kStarting);
  }
  const GroupLock held_by_a_command("REP1");
  const Status status = ReadStatus("REP1");
  EXPECT_EQ(status.state, RunState::kAbended);
  EXPECT_THAT(status.detail, HasSubstr("killed"));
}

TEST_F(StatusTest, ADismissalIsForOneRunOnly) {
  DismissRun("REP1", StatusWriter(group).BeginRun().run);
  EXPECT_TRUE(ReadStatus("REP1").dismissed);
  std::ignore = StatusWriter(group).BeginRun();
  EXPECT_FALSE(ReadStatus("REP1").dismissed);
  EXPECT_THAT(ReadStatus("REP1").history, testing::SizeIs(1));
}

TEST_F(StatusTest, SurvivesOneTornCopyAndNeedsTheWholeTrailAfterTwo) {
  EXPECT_EQ(NeededFrom(group).sequence, 3);
  RecordReaderPosition(group, {7, 0});
  Spoil(100);
  EXPECT_EQ(NeededFrom(group).sequence, 7);
  Spoil(4096 + 100);
  EXPECT_EQ(NeededFrom(group).sequence, 0);
  std::ignore = StatusWriter(group).BeginRun();
  EXPECT_EQ(NeededFrom(group).sequence, 0);
}

TEST_F(StatusTest, AGroupAddedAgainInheritsNothing) {
  RecordReaderPosition(group, {7, 0});
  std::filesystem::remove("dirchk/REP1.cpr");
  SaveGroup(group);
  EXPECT_EQ(NeededFrom(group).sequence, 3);
}

TEST_F(StatusTest, LagGrowsWithTheClockEvenIfTheSourceWasNeverHeard) {
  const Timestamp now = Now();
  EXPECT_EQ(LagOf({}, now), seconds(0));
  EXPECT_EQ(LagOf({.first_started = now}, now + seconds(9)), seconds(9));
  EXPECT_EQ(LagOf({.progress = {.source_time = now}}, now + seconds(70)), seconds(70));
  EXPECT_EQ(LagOf({.progress = {.source_time = now}}, now - seconds(5)), seconds(0));
}

class MonitorTest : public StatusTest {
 protected:
  Report report{group};
  GroupMonitor monitor{group, report};
};

TEST_F(MonitorTest, AnswersWithoutTheHelpOfTheGroup) {
  monitor.Doing(Activity::kWaiting, "the target is down");
  EXPECT_THAT(Ask("REP1", kStatusRequest), Optional(HasSubstr("waiting: the target is down")));
}

TEST_F(MonitorTest, LeavesItsLastProgressItsTotalsAndItsCause) {
  monitor.Started();
  const std::vector<CountedFlow> counts = {{monitor.Register({{"a", "t"}, {"b", "t"}}), {5}}};
  monitor.Count(counts);
  monitor.Reached({.csn = 42});
  monitor.Finish(Error(ErrorCode::kDatabase, "it broke"));

  const Status status = ReadStatus("REP1");
  EXPECT_EQ(status.state, RunState::kAbended);
  EXPECT_EQ(status.progress.csn, 42);
  EXPECT_EQ(status.detail, "error: it broke");
  EXPECT_THAT(ReadWholeFile("dirrpt/REP1.rpt", SIZE_MAX),
              testing::ContainsRegex("From Table a.t to b.t:\n +# +inserts: +5\n"));
}

TEST_F(MonitorTest, SendsStatisticsThatAreLargerThanAPacket) {
  for (int table = 0; table < 5000; ++table) {
    std::ignore = monitor.Register({{"a b", std::to_string(table)}, {"", "\xff"}});
  }
  const Statistics statistics = DecodeStatistics(Ask("REP1", kStatsRequest).value_or(""));
  ASSERT_EQ(statistics.flows.size(), 5000);
  EXPECT_EQ(statistics.flows.back().flow, (Flow{{"a b", "999"}, {"", "\xff"}}));
}

TEST_F(MonitorTest, DropsARequestWhoseSenderHasGivenUp) {
  EXPECT_THAT([] { return Ask("REP1", kHandleCollisionsRequest, Milliseconds(1)); },
              FailsWith(ErrorCode::kUnavailable, "did not answer"));
  const std::optional<ControlCall> patient = ControlCall::Send("REP1", kRolloverRequest);
  // Requests are taken in order, so the answer to this one comes after both are queued.
  std::ignore = Ask("REP1", kStatusRequest);

  const std::vector<ControlRequest> requests = monitor.TakeRequests();
  ASSERT_EQ(requests.size(), 1);
  EXPECT_EQ(requests[0].Text(), kRolloverRequest);
}

TEST_F(MonitorTest, StaysSuspendedUntilItIsResumed) {
  EXPECT_THAT([] { return Ask("REP1", kResumeRequest); },
              FailsWith(ErrorCode::kInvalidInput, "not suspended"));
  std::thread group_thread([&] { monitor.Suspend(); });
  while (ReadStatus("REP1").activity != Activity::kSuspended) {
    Sleep(Milliseconds(1));
  }
  EXPECT_EQ(Ask("REP1", kResumeRequest), "");
  group_thread.join();
}

TEST(CountersTest, EachPeriodStartsAnewInItsOwnTime) {
  const Timestamp start = Now();
  Counters counters(start);
  const std::vector<CountedFlow> one = {{counters.Register({}), {1}}};
  const auto inserts_at = [&](Timestamp now) {
    const ByPeriod<FlowCounts> counts = counters.Snapshot(now).flows.at(0).counts;
    return std::vector{counts[0].inserts, counts[1].inserts, counts[2].inserts, counts[3].inserts};
  };
  counters.Count(one, start);
  counters.Restart(Period::kLatest, start);
  counters.Count(one, start);
  EXPECT_THAT(inserts_at(start), testing::ElementsAre(2, 2, 2, 1));
  EXPECT_EQ(inserts_at(start + std::chrono::hours(1))[2], 0);
  EXPECT_THAT(inserts_at(start + std::chrono::hours(26)), testing::ElementsAre(2, 0, 0, 1));
}

TEST(RecordCountTest, SpeaksOnceForEachStepOfRecordsOrTime) {
  const Timestamp start = Now();
  RecordCount count(100, seconds(60), start);
  EXPECT_EQ(count.LineIfDue(99, start), std::nullopt);
  EXPECT_THAT(count.LineIfDue(120, start + seconds(2)), Optional(HasSubstr("(rate 60,delta 60)")));
  EXPECT_EQ(count.LineIfDue(199, start + seconds(3)), std::nullopt);
  EXPECT_THAT(count.LineIfDue(199, start + seconds(62)), Optional(HasSubstr("199 records")));
}

TEST_F(StatusTest, AFullEventLogOrReportIsSetAside) {
  Report report(group);
  for (const char* path : {"ggserr.log", "dirrpt/REP1.rpt"}) {
    File(path, O_WRONLY | O_CREAT).Truncate(kMaxLogBytes);
  }
  report.Info("one line too many");
  EXPECT_LT(std::filesystem::file_size("ggserr.log"), 100);
  EXPECT_LT(std::filesystem::file_size("dirrpt/REP1.rpt"), 100);
  EXPECT_GT(std::filesystem::file_size("ggserr.log.1"), kMaxLogBytes);
  EXPECT_GT(std::filesystem::file_size("dirrpt/REP10.rpt"), kMaxLogBytes);
}

TEST_F(StatusTest, ACommandIsLoggedWithoutItsPassword) {
  LogCommand("dblogin userid gg, password hunter2");
  EXPECT_THAT(ReadWholeFile("ggserr.log", SIZE_MAX),
              testing::AllOf(HasSubstr("OGG-00987"), HasSubstr("dblogin userid gg"),
                             testing::Not(HasSubstr("hunter2"))));
}

TEST(CurrentErrorTest, KeepsTheCauseOfAnyException) {
  try {
    throw std::out_of_range("no such index");
  } catch (...) {
    EXPECT_THAT(CurrentError().Cause(), HasSubstr("no such index"));
  }
}

}  // namespace
}  // namespace trailgate
