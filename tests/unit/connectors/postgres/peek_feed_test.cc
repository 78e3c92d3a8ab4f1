#include "connectors/postgres/peek_feed.h"

#include <gtest/gtest.h>

namespace trailgate::postgres {
namespace {

// The first two are megabytes of log, before and after the reader's position.
bool Peeks(Lsn repeat, Lsn backlog, std::size_t message_bytes) {
  const SlotState slot{.restart = 0, .log_end = (repeat + backlog) << 20U};
  return PeekFeed::Suits(180000, slot, repeat << 20U,
                         {.messages = 1000, .bytes = 1000 * message_bytes});
}

TEST(PeekFeedTest, TheLongerTheRepeatTheSmallerMustBeTheMessages) {
  EXPECT_TRUE(Peeks(100, 3000, 600));
  EXPECT_FALSE(Peeks(100, 3000, 2000));
  EXPECT_FALSE(Peeks(300, 3000, 600));
  EXPECT_TRUE(Peeks(1500, 3000, 100));
  EXPECT_FALSE(Peeks(2500, 3000, 100));
}

TEST(PeekFeedTest, ABacklogMustRepayItsRepeat) {
  EXPECT_FALSE(Peeks(0, 4, 100));
  EXPECT_TRUE(Peeks(0, 10, 100));
  EXPECT_FALSE(Peeks(400, 50, 100));
}

}  // namespace
}  // namespace trailgate::postgres
