#include "model/trail_name.h"

#include <gtest/gtest.h>

namespace trailgate {
namespace {

TEST(TrailNameTest, TwoUrlsNameOneTrailIfTheyShareTheTopicAndABroker) {
  const char* const trail = "kafka://one:9092,two:9092/shop";

  EXPECT_TRUE(SameKafkaTrail(trail, "KAFKA://Two:9092/shop?properties=dirprm/reader.properties"));
  EXPECT_FALSE(SameKafkaTrail(trail, "kafka://one:9092/Shop"));
  EXPECT_FALSE(SameKafkaTrail(trail, "kafka://one:9093/shop"));
  EXPECT_FALSE(SameKafkaTrail(trail, "./one:9092/shop"));
}

}  // namespace
}  // namespace trailgate
