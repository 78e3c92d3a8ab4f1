#include "mapping/target_names.h"

#include <gtest/gtest.h>

#include <vector>

namespace trailgate {
namespace {

TablePattern Pattern(const std::string& schema, const std::string& table) {
  return {{schema}, {table}};
}

std::string Found(const TablePattern& name, const std::vector<ListedTable>& tables) {
  return ToString(FindTable(name, tables).value_or(TableName{"", "nothing"}));
}

TEST(TargetNamesTest, AStarStandsForTheWholeSourceName) {
  const std::vector<ListedTable> tables = {{{"b", "old_log_x"}}, {{"b", "old_x"}}};
  EXPECT_EQ(Found(TargetNameFor(Pattern("B", "OLD_*"), {"a", "log_x"}), tables), "b.old_log_x");
}

TEST(TargetNamesTest, PrefersTheExactSpellingAndFallsBackToTheOnlyOtherOne) {
  const std::vector<ListedTable> tables = {{{"s", "orders"}}, {{"s", "Orders"}}, {{"s", "Lines"}}};
  EXPECT_EQ(Found(Pattern("S", "Orders"), tables), "s.orders");
  EXPECT_EQ(Found(TargetNameFor(Pattern("s", "*"), {"a", "Orders"}), tables), "s.\"Orders\"");
  EXPECT_EQ(Found(Pattern("s", "lines"), tables), "s.\"Lines\"");
  EXPECT_EQ(Found(Pattern("other", "lines"), tables), "nothing");
}

TEST(TargetNamesTest, IgnoresTheSchemaWhereTablesHaveNone) {
  EXPECT_EQ(Found(Pattern("public", "orders"), {{{"", "orders"}, true}}), "orders");
}

TEST(TargetNamesTest, KnowsWhetherAnotherTableCanReachATarget) {
  const ListedTable source{{"a", "orders"}};
  const auto feeds = [&](const TablePattern& from, const TablePattern& to) {
    return MayFeedFromElsewhere({from, to}, {}, {"b", "orders"}, source);
  };
  EXPECT_FALSE(feeds(Pattern("a", "*"), Pattern("b", "*")));
  EXPECT_FALSE(feeds(Pattern("a", "orders"), Pattern("b", "orders")));
  EXPECT_FALSE(feeds(Pattern("c", "x*"), Pattern("b", "*")));
  EXPECT_FALSE(feeds(Pattern("c", "*"), Pattern("b", "old_*")));
  EXPECT_TRUE(feeds(Pattern("c", "*"), Pattern("b", "*")));
  EXPECT_TRUE(feeds(Pattern("a", "ord*"), Pattern("b", "orders")));
  EXPECT_TRUE(feeds(Pattern("*", "*"), Pattern("b", "*")));
}

}  // namespace
}  // namespace trailgate
