#include "apply/pace.h"

#include <gtest/gtest.h>

namespace trailgate {
namespace {

JobOutcome Committed(Milliseconds writing, Milliseconds committing) {
  return {.writing = writing, .committing = committing};
}

TEST(PaceTest, SizesBatchesByTheTimeThatTheyTake) {
  Pace pace;

  pace.Note(Committed(Milliseconds(1000), Milliseconds(1)), {500, true}, false);

  EXPECT_NEAR(static_cast<double>(pace.BatchOperations()), 100, 1);
  EXPECT_FALSE(pace.IsDistant());
}

TEST(PaceTest, BatchesGrowThoughOneRoundTripIsLongerThanABatchShouldBe) {
  Pace pace;

  pace.Note(Committed(Milliseconds(300), Milliseconds(300)), {8, true}, false);

  EXPECT_GT(pace.BatchOperations(), 100U);
  EXPECT_TRUE(pace.IsDistant());
}

TEST(PaceTest, BatchesThatCannotOverlapGrow) {
  Pace pace;

  pace.Note(Committed(Milliseconds(1000), Milliseconds(1)), {50, false}, false);

  EXPECT_EQ(pace.BatchOperations(), 100U);
}

TEST(PaceTest, AClashOfLocksHasOnlyTheNextFewBatchesTakeTurns) {
  Pace pace;
  JobOutcome outcome = Committed(Milliseconds(1), Milliseconds(1));
  outcome.setback = JobOutcome::Setback::kInTheWay;

  pace.Note(outcome, {1, true}, true);

  EXPECT_TRUE(pace.IsCautious());
  for (int batch = 0; batch < 8; ++batch) {
    EXPECT_TRUE(pace.IsTakingTurns());
    pace.Note(Committed(Milliseconds(1), Milliseconds(1)), {1, true}, false);
  }
  EXPECT_FALSE(pace.IsTakingTurns());
}

}  // namespace
}  // namespace trailgate
