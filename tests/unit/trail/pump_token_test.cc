#include "trail/pump_token.h"

#include <gtest/gtest.h>

namespace trailgate {
namespace {

constexpr std::string_view kPumpedTrailId = "0123456789abcdef";

TEST(PumpTokenTest, TheFirstExtractsTokenPassesThroughAnyNumberOfPumps) {
  const std::string first = EncodePumpToken({{1, 2}, kPumpedTrailId, OriginOfToken("M-place")});
  const std::string second = EncodePumpToken({{3, 4}, kPumpedTrailId, OriginOfToken(first)});
  EXPECT_EQ(OriginOfToken(second), "M-place");
  EXPECT_EQ(DecodePumpToken(second).trail_id, kPumpedTrailId);
}

TEST(PumpTokenTest, OneWithoutAnOriginSortsLikeOneThatHasIt) {
  const std::string bare = EncodePumpToken({{1, 2}, kPumpedTrailId});
  const std::string full = EncodePumpToken({{1, 2}, kPumpedTrailId, "M-place"});
  EXPECT_EQ(OriginOfToken(bare), "");
  EXPECT_EQ(SortKeyOfPumpToken(bare), SortKeyOfPumpToken(full));
}

}  // namespace
}  // namespace trailgate
