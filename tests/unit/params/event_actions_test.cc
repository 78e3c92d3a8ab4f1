#include "params/parameter_files.h"

namespace trailgate {
namespace {

class EventActionsTest : public ParameterFileTest {
 protected:
  static GroupSettings LoadEvents(const std::string& actions) {
    return LoadExtract("TABLE a, EVENTACTIONS (" + actions + ");");
  }
  static EventActions Actions(const std::string& actions) {
    return LoadEvents(actions).rules.at(0).events.value_or(EventActions{});
  }
};

TEST_F(EventActionsTest, ReadsEveryAction) {
  const EventActions actions = Actions(
      "Log Warning, Report, Rollover, Suspend, Stop, CP Both, Trace ./dirrpt/a-1.trc Transaction "
      "Purge,\nShell 'echo \\x', Shell ('mail $to', VAR $to = @STRUP(name), VAR $1 = 2)");

  EXPECT_EQ(actions.log, EventActions::LogLevel::kWarning);
  EXPECT_EQ(actions.ending, EventActions::Ending::kStop);
  EXPECT_TRUE(actions.report && actions.rollover && actions.suspend);
  EXPECT_TRUE(actions.checkpoint_before && actions.checkpoint_after);
  const EventActions::Trace trace = actions.trace.value_or(EventActions::Trace{});
  EXPECT_EQ(trace.file, "./dirrpt/a-1.trc");
  EXPECT_TRUE(trace.one_transaction && trace.purge);
  ASSERT_EQ(actions.shells.size(), 2);
  EXPECT_EQ(actions.shells[0].command, "echo \\x");
  EXPECT_EQ(actions.shells[1].variables.at(0).name, "to");
  EXPECT_EQ(actions.shells[1].variables.at(1).name, "1");
  EXPECT_EQ(Actions("LOG").log, EventActions::LogLevel::kInfo);
  EXPECT_TRUE(Actions("SYNC").checkpoint_before);
}

TEST_F(EventActionsTest, TellsTheWaysOfSkippingApart) {
  using Skip = EventActions::Skip;
  EXPECT_EQ(Actions("IGNORE RECORD, ABORT").skip, Skip::kRecord);
  EXPECT_EQ(Actions("DISCARD").skip, Skip::kRecord);
  EXPECT_TRUE(Actions("DISCARD, IGNORE TRANSACTION").discard);
  EXPECT_EQ(Actions("IGNORE TRANS").skip, Skip::kTransaction);
  EXPECT_EQ(Actions("IGNORE TRANSACTION INCLUDEVENT").skip, Skip::kRestOfTransaction);
}

TEST_F(EventActionsTest, RefusesActionsThatContradictEachOther) {
  const Mistakes mistakes = {
      {"FORCESTOP, STOP", "STOP cannot be combined with FORCESTOP"},
      {"SYNC, FORCESTOP", "FORCESTOP cannot be combined with SYNC"},
      {"FORCESTOP, CHECKPOINT BOTH", "CHECKPOINT AFTER or BOTH"},
      {"ABORT, CP AFTER", "ABORT cannot be combined"},
      {"DISCARD, IGNORE TRANSACTION INCLUDEVENT", "cannot be combined with DISCARD"},
      {"SUSPND", "write SUSPEND"},
      {"", "the options here are"},
      {"SHELL ('a', VAR $x = 1, VAR $x = 2)", "given a value twice"},
      {"SHELL ('a', VAR $x$y = 1)", "a variable's name"},
      {"SHELL ('a', VAR $x = q.y)", "has the ID q"},
  };
  ExpectRefused(LoadEvents, mistakes);
}

TEST_F(EventActionsTest, AReplicatsTableHasEventsAndNoTarget) {
  const TableRule rule = LoadReplicat("TABLE a, FILTER (x < 0), EVENTACTIONS (ABORT);").rules.at(0);

  EXPECT_TRUE(rule.events && !rule.target);
  ExpectRefused(LoadReplicat, {{"TABLE a, FILTER (x < 0);", "without EVENTACTIONS"},
                               {"TABLE a, TARGET b, EVENTACTIONS (LOG);", "2:10: error: TARGET"},
                               {"TABLE a, EVENTACTIONS (ROLLOVER);", "move it to the Extract"}});
}

}  // namespace
}  // namespace trailgate
