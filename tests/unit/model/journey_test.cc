#include "model/journey.h"

#include <gtest/gtest.h>

namespace trailgate {
namespace {

TEST(JourneyTest, KeepsAnyNameThroughItsText) {
  const Journey journey{.stops = {{SiteOf("one", 17), {"a b", "x.y/z;:'%é"}}, {"", {"", "t"}}},
                        .tag = "0935",
                        .checkpoint_table = {"my schema", "ckpt"},
                        .is_unproven = true};

  const std::string text = ToText(journey);
  const Journey read = ParseJourney(text + " later=word");

  EXPECT_EQ(text.find_first_of("';:"), std::string::npos);
  EXPECT_EQ(read.stops, journey.stops);
  EXPECT_EQ(read.tag, "0935");
  EXPECT_EQ(read.checkpoint_table, journey.checkpoint_table);
  EXPECT_TRUE(read.is_unproven);
}

TEST(JourneyTest, ARestartChangesOnlyTheStartTimeOfASite) {
  EXPECT_EQ(LastingPartOf(SiteOf("one", 17)), SiteOf("one"));
  EXPECT_NE(SiteOf("one"), SiteOf("two"));
  EXPECT_EQ(StartTimeOf(SiteOf("one", 17)), 17);
  EXPECT_EQ(StartTimeOf(SiteOf("one")), 0);
}

TEST(MarkInForceTest, GivesATableItsOwnNameUnlessTheMarkHasAnother) {
  MarkInForce mark;
  mark.Set("s/ tag=00" + ExceptionInMark({"shop", "copy"}, "s/shop.original tag=00"));

  EXPECT_EQ(mark.ViaOf({"shop", "orders"}), "s/shop.orders tag=00");
  EXPECT_EQ(mark.ViaOf({"shop", "copy"}), "s/shop.original tag=00");
}

TEST(MarkInForceTest, AnUnprovenMarkCannotNameACheckpointTableElsewhere) {
  MarkInForce mark;
  mark.Set("s/ by=admin.ckpt;a.b:s/c.d by=admin.ckpt", "mine");

  EXPECT_EQ(mark.ViaOf({"a", "a"}), "s/a.a by=mine.ckpt unproven");
  EXPECT_EQ(mark.ViaOf({"a", "b"}), "s/c.d by=mine.ckpt unproven");
}

}  // namespace
}  // namespace trailgate
